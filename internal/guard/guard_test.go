package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// resolving returns a Guard that looks names up in a table. Nothing here uses the network.
func resolving(t *testing.T, site string, allowed ...string) *Guard {
	hosts := make([]Host, len(allowed))
	for i, typed := range allowed {
		var err error
		if hosts[i], err = ParseHost(typed); err != nil {
			t.Fatalf("%q: %v", typed, err)
		}
	}
	own, _ := url.Parse(site)
	g := New(hosts, own)
	g.lookup = func(_ context.Context, _, name string) (found []netip.Addr, _ error) {
		table := map[string]string{"site.test": "10.0.0.5", "www.site.test": "::ffff:10.0.0.5", "files.test": "10.1.2.3", "cdn.test": "203.0.113.7", "both.test": "203.0.113.7 10.1.2.3"}
		for ip := range strings.FieldsSeq(table[name]) {
			found = append(found, netip.MustParseAddr(ip))
		}
		if found == nil {
			return nil, &net.DNSError{Name: name, IsNotFound: true}
		}
		return found, nil
	}
	return g
}

func TestOnlyPublicAddressesPass(t *testing.T) {
	g := resolving(t, "https://cdn.test")
	for addresses, public := range map[string]bool{
		"203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107 2002:cb00:7107::":     true,
		"127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 198.19.0.1": false,
		"224.0.0.1 255.255.255.255 192.0.0.8 :: ::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1 2001::1":                   false,
		"::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::":                                      false,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if err := g.checkName(t.Context(), address, 443); errors.Is(err, ErrPrivate) == public {
				t.Errorf("%s: got %v", address, err)
			}
		}
	}
}

func TestExceptions(t *testing.T) {
	for _, tc := range []struct {
		site, allowed, name string
		port                uint16
		passes              bool
	}{
		{"https://site.test", "", "www.site.test", 443, true},
		{"https://site.test", "", "10.0.0.5", 80, true},
		{"https://site.test", "", "site.test", 6379, false},
		{"http://site.test:8080", "", "www.site.test", 8080, true},
		{"http://site.test:8080", "", "site.test", 80, false},
		{"https://site.test", "", "files.test", 443, false},
		{"https://site.test", "", "cdn.test", 443, true},
		{"https://site.test", "", "both.test", 443, false},
		{"https://site.test", "", "unknown.test", 443, false},
		{"https://site.test", "Files.Test.", "files.test", 9000, true},
		{"https://site.test", "files.test", "both.test", 443, false},
		{"https://site.test", "files.test:9000", "files.test", 9001, false},
		{"https://site.test", "https://files.test/uploads/", "files.test", 443, true},
		{"https://site.test", "https://files.test", "files.test", 80, false},
		{"https://site.test", "10.1.0.0/16", "files.test", 443, true},
		{"https://site.test", "10.2.0.0/16", "files.test", 443, false},
		{"https://site.test", "10.1.2.3", "files.test", 443, true},
		{"https://site.test", "[fd00::1]:81", "fd00::1", 81, true},
		{"https://site.test", "*", "files.test", 1, true},
	} {
		if err := resolving(t, tc.site, strings.Fields(tc.allowed)...).checkName(t.Context(), tc.name, tc.port); errors.Is(err, ErrPrivate) == tc.passes {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestAHostThatCouldNeverMatchIsRefused(t *testing.T) {
	for _, typed := range []string{"", "a b", "*.example.test", "10.0.0.0/33", "files.test:0", "files.test:99999", "user:secret@files.test"} {
		if host, err := ParseHost(typed); err == nil {
			t.Errorf("%q gave %+v", typed, host)
		}
	}
}
