// Package guard keeps requests to addresses that a site chose out of the network that the program runs in.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// ErrPrivate is rest.ErrPrivateAddress.
var ErrPrivate = errors.New("refused to connect to a private address")

const remedy = "if you trust it, see WithAllowedPrivateHosts"

// Guard decides which addresses may be connected to. It is safe for concurrent use.
type Guard struct {
	allowed []Host
	own     *url.URL // or nil
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// New returns a Guard that admits public addresses, the allowed hosts, and the addresses of own unless it is nil.
func New(allowed []Host, own *url.URL) *Guard {
	return &Guard{allowed: allowed, own: own, lookup: net.DefaultResolver.LookupNetIP}
}

// Host is one exception to the guard.
type Host struct {
	name    string // or "*"
	network netip.Prefix
	port    uint16 // 0 for any
}

// ParseHost reads a name or an IP address, with or without a port; a URL; a range such as 10.0.0.0/8; or "*".
func ParseHost(typed string) (Host, error) {
	text := strings.TrimSpace(typed)
	if network, err := netip.ParsePrefix(text); err == nil {
		return Host{network: network}, nil
	}
	if ip, err := netip.ParseAddr(text); err == nil {
		return hostAt(ip, 0), nil
	}
	bare := !strings.Contains(text, "://")
	if bare {
		text = "//" + strings.TrimSuffix(text, "/")
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || bare && u.Path != "" || text != "//*" && strings.Contains(u.Host, "*") {
		return Host{}, errors.New("it is not a host name, an IP address or a range such as 10.0.0.0/8")
	}
	port := portOf(u)
	if port == 0 && u.Port() != "" {
		return Host{}, errors.New("its port is not between 1 and 65535")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return hostAt(ip, port), nil
	}
	return Host{name: nameOf(u), port: port}, nil
}

func hostAt(ip netip.Addr, port uint16) Host {
	ip = plain(ip)
	return Host{network: netip.PrefixFrom(ip, ip.BitLen()), port: port}
}

func nameOf(u *url.URL) string {
	name := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if ascii, err := idna.Punycode.ToASCII(name); err == nil {
		return ascii
	}
	return name
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// portOf returns 0 if there is no valid port.
func portOf(u *url.URL) uint16 {
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPorts[u.Scheme]), 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

// allows reports an exception for a name or for an address, either of which may be zero.
func (g *Guard) allows(name string, ip netip.Addr, port uint16) bool {
	return slices.ContainsFunc(g.allowed, func(h Host) bool {
		return (h.name == "*" || name != "" && h.name == name || h.network.Contains(ip)) && (h.port == 0 || h.port == port)
	})
}

// check judges one address of the host called name.
func (g *Guard) check(ctx context.Context, name string, ip netip.Addr, port uint16) error {
	if ip = plain(ip); isPublic(ip) || g.allows(name, ip, port) || g.isOwn(ctx, ip, port) {
		return nil
	}
	where := netip.AddrPortFrom(ip, port).String()
	if name != ip.String() {
		where = fmt.Sprintf("%q is at %s", name, where)
	}
	return fmt.Errorf("%w: %s; %s", ErrPrivate, where, remedy)
}

// checkName judges every address of a host, for when someone else will dial it.
func (g *Guard) checkName(ctx context.Context, name string, port uint16) error {
	addresses, err := g.resolve(ctx, name)
	if err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Not wrapped: a retry policy would take it for a failure of the site.
		return fmt.Errorf("%w: %q may be one, since only the proxy can look it up (%s); %s", ErrPrivate, name, err.Error(), remedy)
	}
	for _, ip := range addresses {
		if err := g.check(ctx, name, ip, port); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guard) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	if ip, known := literal(name); known {
		return []netip.Addr{ip}, nil
	}
	return g.lookup(ctx, "ip", name)
}

// literal returns the address of a host that needs no lookup.
func literal(name string) (netip.Addr, bool) {
	ip, err := netip.ParseAddr(name)
	return ip, err == nil
}

// isOwn reports the site's web server. Another port of its machine is another service, but 80 and 443 go together.
func (g *Guard) isOwn(ctx context.Context, ip netip.Addr, port uint16) bool {
	isWeb := func(port uint16) bool { return port == 80 || port == 443 }
	if g.own == nil || portOf(g.own) != port && (!isWeb(portOf(g.own)) || !isWeb(port)) {
		return false
	}
	addresses, _ := g.resolve(ctx, nameOf(g.own)) // a site without addresses has none of its own
	return slices.ContainsFunc(addresses, func(own netip.Addr) bool { return plain(own) == ip })
}

func plain(ip netip.Addr) netip.Addr { return ip.Unmap().WithZone("") }

// reserved lists the ranges that netip counts as global, but that lead inside a provider's or a company's network.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // carriers, VPNs and some clouds' metadata
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), // Teredo
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

func isPublic(ip netip.Addr) bool {
	switch bytes := ip.As16(); {
	case nat64.Contains(ip):
		return isPublic(netip.AddrFrom4([4]byte(bytes[12:])))
	case sixToFour.Contains(ip):
		return isPublic(netip.AddrFrom4([4]byte(bytes[2:6])))
	case ip.Is6() && !globalIPv6.Contains(ip):
		return false
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}
