// Package outbox keeps writes in a database until they have reached their sites, once each and in order.
// They survive restarts, crashes and outages.
//
// [Open] an outbox, [Outbox.Enqueue] writes under keys of your own, and [Outbox.Run] it in some process.
// [Outbox.Get] tells what became of a write, and [Outbox.List] finds those that need a decision.
//
// The database is a SQLite file, which needs neither cgo nor a server, or PostgreSQL for many machines.
package outbox
