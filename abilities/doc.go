// Package abilities lists and runs the actions that WordPress 6.9 and later, and its plugins,
// offer through the Abilities API.
//
//	var info struct{ Name string }
//	err := client.Abilities.Run(ctx, "core/get-site-info", nil, &info)
//
// On an older site every call fails with an error that matches [rest.ErrNoRoute] and names the version needed.
package abilities
