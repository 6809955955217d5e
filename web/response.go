package web

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
)

// orEmpty keeps a list that has no elements from being written as null.
func orEmpty[E any](list []E) []E {
	if list == nil {
		return []E{}
	}
	return list
}

// convert maps a list to the form in which it is written.
func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = to(element)
	}
	return converted
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	writeAs(w, "application/json", status, body)
}

func writeAs(w http.ResponseWriter, contentType string, status int, body any) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

const plainText = "text/plain; charset=utf-8"

func writeText(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", plainText)
	_, _ = io.WriteString(w, text) // It fails only if the client has gone.
}

func noContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// saveAs has the browser save the response under the name of the input, with another ending.
func saveAs(w http.ResponseWriter, input, ending string) {
	name := path.Base(cmp.Or(input, "input"))
	name = strings.TrimSuffix(name, path.Ext(name)) + ending
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
