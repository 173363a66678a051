// The client's own pool takes no certificates, so the soak's stands in for the machine's.
//go:debug x509usefallbackroots=1

package soak

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

type protocol string

const (
	plainHTTP1  protocol = "http1"
	secureHTTP2 protocol = "http2"
)

// listen serves the proxy on loopback, in that protocol alone.
func (p *proxy) listen() *httptest.Server {
	server := httptest.NewUnstartedServer(p)
	if p.protocol == plainHTTP1 {
		server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context { return (&link{conn: conn}).attach(ctx) }
		server.Start()
		return server
	}
	server.EnableHTTP2, server.TLS = true, &tls.Config{Certificates: []tls.Certificate{trustedCertificate()}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": p.serveHTTP2}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // of handshakes that were given up
	server.StartTLS()
	return server
}

// trustedCertificate is cheaper to shake hands with than httptest's RSA.
var trustedCertificate = sync.OnceValue(func() tls.Certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}, NotAfter: time.Now().AddDate(1, 0, 0)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		panic(err)
	}
	leaf, err := x509.ParseCertificate(encoded)
	if err != nil {
		panic(err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(leaf)
	x509.SetFallbackRoots(roots)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}
})

// link is the TCP connection that a request came on.
type link struct {
	conn net.Conn
	// dead is as when a router has forgotten the connection: the client learns of it by using it.
	dead atomic.Bool
}

type linkKey struct{}

func (l *link) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, linkKey{}, l)
}

func linkOf(r *http.Request) *link { return r.Context().Value(linkKey{}).(*link) }

func (l *link) reset() {
	_ = l.conn.(*net.TCPConn).SetLinger(0)
	_ = l.conn.Close()
}
