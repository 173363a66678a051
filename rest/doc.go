// Package rest is the vocabulary that the client, its stages and its services share:
// [Request], [Response], [Error], the per-call [Option]s and the field types of WordPress's models.
//
// [NewCollection] gives any plugin's collection route the verbs of the core services,
// and [Send] makes one typed call to any other route.
package rest
