package wptest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

var (
	errClosed  = errors.New("wptest: the server is closed")
	errDropped = fmt.Errorf("wptest: connection dropped: %w", io.ErrUnexpectedEOF)
)

// HTTPClient returns a client that reaches the site without a socket and refuses every other host.
// It honours cancellation, and works under testing/synctest if the site was started in the same bubble
// by [New] or with [InProcess]. Its Transport can go inside a transport of your own.
func (s *Server) HTTPClient() *http.Client { return &http.Client{Transport: transport{s}} }

type transport struct{ site *Server }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	s := t.site
	body := cmp.Or[io.ReadCloser](req.Body, http.NoBody)
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	if err := s.admit(req); err != nil {
		body.Close()
		return nil, err
	}

	received := req.Clone(ctx)
	received.Body, received.RequestURI, received.RemoteAddr = body, req.URL.RequestURI(), "127.0.0.1:1"
	recorder := httptest.NewRecorder()
	done := make(chan error, 1)
	go func() {
		defer s.running.Done()
		err := errDropped // stays if a handler ends its goroutine, as t.Fatal does
		defer func() { done <- err }()
		err = s.record(recorder, received)
	}()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	body.Close()
	switch {
	case req.Context().Err() != nil:
		return nil, context.Cause(req.Context())
	case ctx.Err() != nil:
		return nil, errClosed
	case err != nil:
		return nil, err
	}
	resp := recorder.Result()
	resp.Request = req
	if req.Method == http.MethodHead {
		resp.Body = http.NoBody
	}
	return resp, nil
}

// admit counts a request as running, unless it cannot be served.
func (s *Server) admit(req *http.Request) error {
	if origin := req.URL.Scheme + "://" + req.URL.Host; !strings.EqualFold(origin, s.URL) {
		return fmt.Errorf("wptest: this transport reaches only %s, not %s", s.URL, origin)
	}
	if req.Context().Err() != nil {
		return context.Cause(req.Context())
	}
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	if s.open.Err() != nil {
		return errClosed
	}
	s.running.Add(1)
	return nil
}

// record serves a request, turning what would end a real connection into an error.
func (s *Server) record(w http.ResponseWriter, r *http.Request) (err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if r.ContentLength > 0 && r.ContentLength != int64(len(body)) {
		return fmt.Errorf("wptest: ContentLength=%d with Body length %d", r.ContentLength, len(body))
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // a panic value, compared as net/http does
			err = errDropped
		} else if cause != nil {
			panic(cause)
		}
	}()
	s.serve(w, r, body)
	return nil
}
