// Package wptest is an in-memory WordPress for tests.
//
// Canned replies hide what makes WordPress hard to talk to, so tests built on them pass on broken
// code. A [Server] keeps state and answers as WordPress does, traps included: a wrong application
// password is silently anonymous, the page after the last is a 400, an id in the body overrides the
// one in the URL. One conformance suite runs against both it and real sites.
//
//	site := wptest.NewServer(t)
//	site.AddPost(wptest.Post{Title: "Hello"})
//	site.Inject(wptest.Fault{Route: "/wp/v2/posts", Status: 503, RetryAfter: time.Second})
//
// A core route or a parameter that the server does not model fails the test and is answered with
// 501 and the code [CodeNotModelled].
//
// The package speaks only HTTP, so it works with any client.
package wptest
