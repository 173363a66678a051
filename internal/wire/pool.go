package wire

import (
	"context"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http2"

	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/rest"
)

// pingAfter is how long an HTTP/2 connection may be silent before it is pinged, and how long the answer may take.
// Without pings, every call would go on using a connection that a router has forgotten.
const pingAfter = 10 * time.Second

// Pool holds the connections of a client and of those derived from it.
type Pool struct {
	transport *http.Transport

	mu      sync.Mutex
	holders int // open clients and tries in flight
	conns   map[*pooledConn]struct{}
}

// NewPool is net/http's default transport with room for every caller's connection. The default keeps two.
func NewPool() *Pool {
	p := &Pool{conns: map[*pooledConn]struct{}{}}
	p.transport = &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         p.dial,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConns:        1024,
		MaxIdleConnsPerHost: 256,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter},
	}
	// The HTTP/2 inside Go 1.26 replays a write after PROTOCOL_ERROR, and this one does not.
	// It fails only on a transport that has HTTP/2 already.
	_ = http2.ConfigureTransport(p.transport) //nolint:staticcheck // its replacement selects the one inside Go
	return p
}

// Hold keeps the connections open until the matching Release.
func (p *Pool) Hold() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holders++
}

// Release closes every connection if it ends the last Hold. Closing the idle ones would miss
// those on which net/http is still winding up a cancelled request.
func (p *Pool) Release() {
	p.mu.Lock()
	var unused []*pooledConn
	if p.holders--; p.holders == 0 {
		unused = slices.Collect(maps.Keys(p.conns))
	}
	p.mu.Unlock()
	if len(unused) > 0 {
		p.CloseIdle()
	}
	for _, conn := range unused {
		_ = conn.Close()
	}
}

// CloseIdle closes the connections that carry no request.
func (p *Pool) CloseIdle() { p.transport.CloseIdleConnections() }

var dialer = net.Dialer{Timeout: 30 * time.Second, ControlContext: guard.Control}

func (p *Pool) dial(ctx context.Context, network, address string) (net.Conn, error) {
	raw, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holders == 0 { // a dial outlives the request that began it
		_ = raw.Close()
		return nil, rest.ErrClosed
	}
	conn := &pooledConn{raw, p}
	p.conns[conn] = struct{}{}
	return conn, nil
}

type pooledConn struct {
	net.Conn
	pool *Pool
}

func (c *pooledConn) Close() error {
	c.pool.mu.Lock()
	delete(c.pool.conns, c)
	c.pool.mu.Unlock()
	return c.Conn.Close()
}
