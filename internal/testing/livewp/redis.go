package livewp

import (
	"bufio"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Redis returns the host:port of the set's redis-server, which all tests share.
func Redis(t testing.TB) string {
	t.Helper()
	addr := strings.TrimSpace(string(readSetFile(t, filepath.Join(setDir(t), "redis"))))
	mustListen(t, "Redis", addr)
	return addr
}

// RedisServer is a redis-server that belongs to one test. Its methods must be
// called from the test's goroutine.
type RedisServer struct {
	Addr string // host:port, the same after a restart

	t       testing.TB
	args    []string
	running *exec.Cmd
}

// StartRedis starts a redis-server that stops when the test ends. args are
// extra settings, such as "--maxmemory", "2mb". It saves only when sent SAVE,
// so a restart finds it empty or as it was at that command.
func StartRedis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	setDir(t) // only a machine with a set is known to have Redis
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("livewp: %v", err)
	}
	addr := free.Addr().String()
	free.Close()

	host, port, _ := strings.Cut(addr, ":")
	r := &RedisServer{
		Addr: addr,
		t:    t,
		args: append([]string{"--bind", host, "--port", port, "--save", "", "--dir", t.TempDir()}, args...),
	}
	t.Cleanup(r.Stop)
	r.Start()
	return r
}

// Start returns once the server accepts commands. It does nothing if it is running.
func (r *RedisServer) Start() {
	r.t.Helper()
	if r.running != nil {
		return
	}
	cmd := exec.Command("redis-server", r.args...)
	output, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		r.t.Fatalf("livewp: starting Redis: %v", err)
	}
	r.running = cmd

	var log []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			output.Close() // Redis ignores SIGPIPE, but would block on a full pipe
			return
		}
		log = append(log, lines.Text())
	}
	r.t.Fatalf("livewp: Redis did not start:\n%s", strings.Join(log, "\n"))
}

// Stop kills the server, as a crash would. It does nothing if it is stopped.
func (r *RedisServer) Stop() {
	if r.running == nil {
		return
	}
	_ = r.running.Process.Kill() // fails only if it has exited
	_ = r.running.Wait()         // reports the kill
	r.running = nil
}

// Restart stops the server and starts it again at the same address.
func (r *RedisServer) Restart() {
	r.t.Helper()
	r.Stop()
	r.Start()
}
