// Package graphql talks to the WPGraphQL plugin through a WordPress client, with that
// client's credentials, concurrency limit, middleware, retries and cache.
//
// [Service.Query] and [Service.Mutate] decode a reply's data into the caller's structs.
// The reply's errors come back as a [*Error], after any partial data has been decoded.
// [All] walks a connection, and [Service.Batch] sends many operations in few requests.
//
// https://www.wpgraphql.com/docs/introduction
package graphql
