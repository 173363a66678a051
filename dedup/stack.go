package dedup

// stackNeeded covers the stages below this one and net/http's client.
const stackNeeded = 12 << 10

// growStack enlarges a new goroutine's stack while there is next to nothing on it to copy.
// Left to grow deep inside the chain, it is copied with every stage's frame, on each call.
//
//go:noinline
func growStack(at int) byte {
	var frame [stackNeeded]byte
	return frame[at]
}
