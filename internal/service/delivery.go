package service

import (
	"errors"
	"io"
	"net/http"
)

// ReadDelivery returns the body of a webhook's POST, or else the status that refuses the request.
func ReadDelivery(w http.ResponseWriter, r *http.Request, maxBytes int64) (body []byte, refusal int) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return nil, http.StatusMethodNotAllowed
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, http.StatusRequestEntityTooLarge
	} else if err != nil {
		return nil, http.StatusBadRequest
	}
	return body, 0
}
