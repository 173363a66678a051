// Package bench holds the benchmarks behind the table in docs/performance.md. scripts/bench runs them.
//
// Each one measures the client and its baseline in the same run, and reports their ratio.
package bench
