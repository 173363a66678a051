package soak

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// session is the server's side of an HTTP/2 connection. net/http's own lets a handler choose neither
// the code of a reset nor the last stream of a GOAWAY. Replies are too small to need flow control.
type session struct {
	life    context.Context
	link    *link
	handler http.Handler

	mu        sync.Mutex // also over writes, whose errors the next read reports
	framer    *http2.Framer
	block     bytes.Buffer
	encoder   *hpack.Encoder
	streams   map[uint32]*stream
	latest    uint32 // the highest stream taken on
	goingAway bool
}

func (p *proxy) serveHTTP2(_ *http.Server, conn *tls.Conn, _ http.Handler) {
	if _, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface))); err != nil {
		return
	}
	defer p.sessions.add()
	s := &session{link: &link{conn: conn.NetConn()}, handler: p, framer: http2.NewFramer(conn, conn), streams: map[uint32]*stream{}}
	life, hangUp := context.WithCancel(s.link.attach(p.life))
	defer hangUp()
	s.life, s.encoder = life, hpack.NewEncoder(&s.block)
	s.framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
	_ = s.framer.WriteSettings(http2.Setting{ID: http2.SettingMaxConcurrentStreams, Val: 128}) // as nginx does
	for {
		frame, err := s.framer.ReadFrame()
		if err != nil {
			return
		}
		s.receive(frame)
	}
}

func (s *session) receive(frame http2.Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.streams[frame.Header().StreamID]
	switch f := frame.(type) {
	case *http2.SettingsFrame:
		if !f.IsAck() {
			_ = s.framer.WriteSettingsAck()
		}
	case *http2.PingFrame:
		_ = s.framer.WritePing(true, f.Data)
	case *http2.MetaHeadersFrame:
		if !s.goingAway {
			s.open(f).take(nil, f.StreamEnded())
		}
	case *http2.DataFrame:
		if f.Length > 0 {
			_ = s.framer.WriteWindowUpdate(0, f.Length)
		}
		if known != nil {
			known.take(f.Data(), f.StreamEnded())
		}
	case *http2.RSTStreamFrame:
		if known != nil {
			known.forget()
		}
	}
}

func (s *session) open(f *http2.MetaHeadersFrame) *stream {
	ctx, cancel := context.WithCancel(s.life)
	st := &stream{session: s, id: f.StreamID, cancel: cancel, header: http.Header{}}
	var err error
	if st.request, err = http.NewRequestWithContext(ctx, f.PseudoValue("method"), f.PseudoValue("path"), io.NopCloser(&st.body)); err != nil {
		panic(err)
	}
	for _, field := range f.RegularFields() {
		st.request.Header.Add(field.Name, field.Value)
	}
	s.streams[st.id], s.latest = st, st.id
	return st
}

// sessionLog holds when the latest sessions ended.
type sessionLog struct {
	mu    sync.Mutex
	ended []time.Time
}

func (l *sessionLog) add() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = append(l.ended, time.Now())
}

// recent counts those that the client's idle timeout of 90 s may not have cleared yet.
func (l *sessionLog) recent() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = slices.DeleteFunc(l.ended, func(at time.Time) bool { return time.Since(at) > 100*time.Second })
	return int64(len(l.ended))
}

// stream is the http.ResponseWriter of one request.
type stream struct {
	*session
	id      uint32
	request *http.Request
	body    bytes.Buffer
	cancel  context.CancelFunc
	header  http.Header
}

func (st *stream) take(data []byte, last bool) {
	if st.body.Write(data); last {
		go func() {
			st.handler.ServeHTTP(st, st.request)
			st.ifOpen(func() {
				_ = st.framer.WriteData(st.id, true, nil)
				st.forget()
			})
		}()
	}
}

func (st *stream) forget() {
	delete(st.streams, st.id)
	st.cancel()
}

func (st *stream) ifOpen(write func()) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.streams[st.id] != nil {
		write()
	}
}

func (st *stream) Header() http.Header { return st.header }

func (st *stream) WriteHeader(status int) {
	st.ifOpen(func() {
		st.block.Reset()
		_ = st.encoder.WriteField(hpack.HeaderField{Name: ":status", Value: strconv.Itoa(status)})
		for name := range st.header {
			_ = st.encoder.WriteField(hpack.HeaderField{Name: strings.ToLower(name), Value: st.header.Get(name)})
		}
		_ = st.framer.WriteHeaders(http2.HeadersFrameParam{StreamID: st.id, BlockFragment: st.block.Bytes(), EndHeaders: true})
	})
}

func (st *stream) Write(data []byte) (int, error) {
	st.ifOpen(func() { _ = st.framer.WriteData(st.id, false, data) })
	return len(data), nil
}

func (st *stream) reset(code http2.ErrCode) {
	st.ifOpen(func() {
		_ = st.framer.WriteRSTStream(st.id, code)
		st.forget()
	})
}

// goAway takes no more streams. It turns this one away too, and says so, unless a later one has been taken on.
func (st *stream) goAway() (turnedAway bool) {
	st.ifOpen(func() {
		if st.goingAway {
			return
		}
		st.goingAway = true
		if turnedAway = st.id == st.latest; turnedAway {
			st.latest = max(st.id, 2) - 2
			st.forget()
		}
		_ = st.framer.WriteGoAway(st.latest, http2.ErrCodeNo, nil)
	})
	return turnedAway
}
