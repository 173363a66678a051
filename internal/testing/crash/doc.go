// Package crash holds the outbox to its promises on real WordPress, while its processes are killed and
// frozen and its requests are lost and late. Its tests skip unless scripts/test-crash runs them.
package crash
