package livewp_test

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func wantRedis(t *testing.T, addr, command, want string) {
	t.Helper()
	got := "down"
	if conn, err := net.Dial("tcp", addr); err == nil {
		defer conn.Close()
		fmt.Fprintf(conn, "%s\r\n", command)
		got, _ = bufio.NewReader(conn).ReadString('\n')
	}
	if strings.TrimSpace(got) != want {
		t.Errorf("%s: got %q, want %q", command, got, want)
	}
}

func TestLiveSharedRedisAnswers(t *testing.T) {
	wantRedis(t, livewp.Redis(t), "PING", "+PONG")
}

func TestLiveOwnRedisKeepsOnlyWhatItSaved(t *testing.T) {
	redis := livewp.StartRedis(t)
	wantRedis(t, redis.Addr, "INCR n", ":1")
	redis.Restart()
	wantRedis(t, redis.Addr, "INCR n", ":1")
	wantRedis(t, redis.Addr, "SAVE", "+OK")
	wantRedis(t, redis.Addr, "INCR n", ":2")
	redis.Stop()
	wantRedis(t, redis.Addr, "PING", "down")
	redis.Start()
	wantRedis(t, redis.Addr, "INCR n", ":2")
}
