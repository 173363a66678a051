package dedup

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func flightKey(req *rest.Request, writes uint64, cacheGeneration string) string {
	b := pipeline.AppendIdentity(make([]byte, 0, 1024), req)
	b = pipeline.AppendText(binary.AppendUvarint(b, writes), cacheGeneration)
	b = pipeline.AppendFlag(b, req.RequireAuth)
	sum := sha256.Sum256(appendPolicy(b, req.RetryPolicy))
	return string(sum[:])
}

// appendPolicy goes by value, so that two calls of retry.Standard agree.
// Functions cannot be compared, so a policy with any is equal only to itself.
func appendPolicy(b []byte, p *retry.Policy) []byte {
	switch {
	case p == nil:
		return b
	case p.Replayable != nil || p.Transient != nil || p.Strategy != nil || p.Sleep != nil || p.Now != nil:
		return binary.AppendUvarint(pipeline.AppendFlag(b, true), uint64(reflect.ValueOf(p).Pointer()))
	}
	b = pipeline.AppendText(pipeline.AppendFlag(b, false), string(p.Jitter))
	for _, flag := range [...]bool{p.NoNetworkRetry, p.IgnoreRetryAfter, p.TrustIdempotencyKey, p.StatusCodes == nil, p.Methods == nil} {
		b = pipeline.AppendFlag(b, flag)
	}
	for _, n := range [...]int64{
		int64(p.MaxAttempts), int64(p.BaseDelay), int64(p.MaxDelay), int64(p.MaxRetryAfter),
		int64(math.Float64bits(p.Multiplier)), int64(len(p.StatusCodes)),
	} {
		b = binary.AppendVarint(b, n)
	}
	for _, status := range p.StatusCodes {
		b = binary.AppendVarint(b, int64(status))
	}
	for _, method := range p.Methods {
		b = pipeline.AppendText(b, method)
	}
	return b
}
