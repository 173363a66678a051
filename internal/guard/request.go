package guard

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"syscall"

	"github.com/wordpress/wordpress/internal/noreplay"
)

// target is where a guarded request is going.
type target struct {
	*Guard
	name string
	port uint16
}

type targetKey struct{}

// Admit returns the context with which req may go through transport, or refuses it. Once that context meets a
// connection to a private address, it is ended through cancel, before any of the request is written.
func (g *Guard) Admit(req *http.Request, transport http.RoundTripper, cancel context.CancelCauseFunc) (context.Context, error) {
	ctx := req.Context()
	t := &target{g, nameOf(req.URL), portOf(req.URL)}
	if g.allows(t.name, netip.Addr{}, t.port) {
		return ctx, nil
	}
	if _, known := literal(t.name); known || isProxied(req, transport) {
		return ctx, g.checkName(ctx, t.name, t.port)
	}
	// The connection may be one that an unguarded request left in the pool, or come from the caller's own dialer.
	return httptrace.WithClientTrace(context.WithValue(ctx, targetKey{}, t), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			if err := t.checkConn(ctx, info.Conn); err != nil {
				noreplay.Withhold(info.Conn, cancel, err)
			}
		},
	}), nil
}

func isProxied(req *http.Request, transport http.RoundTripper) bool {
	if transport == nil {
		transport = http.DefaultTransport
	}
	plain, ok := transport.(*http.Transport)
	if !ok || plain.Proxy == nil {
		return false
	}
	proxy, _ := plain.Proxy(req) // the transport reports the error
	return proxy != nil
}

func (t *target) checkConn(ctx context.Context, conn net.Conn) error {
	if conn != nil {
		if remote, ok := conn.RemoteAddr().(*net.TCPAddr); ok && remote.Port == int(t.port) {
			return t.check(ctx, t.name, remote.AddrPort().Addr(), t.port)
		}
	}
	return t.checkName(ctx, t.name, t.port) // it leads to a proxy that the transport hides
}

// Control is for [net.Dialer.ControlContext]. It keeps a guarded request from even dialling a private address.
func Control(ctx context.Context, _, address string, _ syscall.RawConn) error {
	t, guarded := ctx.Value(targetKey{}).(*target)
	if !guarded {
		return nil
	}
	remote, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return t.check(ctx, t.name, remote.Addr(), remote.Port())
}
