// Package hosts holds no code. Its tests run one scenario of reads and writes, with a default client,
// on each stack of web servers that package livewp offers.
package hosts
