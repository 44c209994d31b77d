package wire

import (
	"io"
	"net/http"
)

// Intercept returns a writer with the headers of w, which gives its status to writeHeader and its body to body.
func Intercept(w http.ResponseWriter, body io.Writer, writeHeader func(status int)) http.ResponseWriter {
	return intercepted{w, body, writeHeader}
}

type intercepted struct {
	http.ResponseWriter
	body        io.Writer
	writeHeader func(status int)
}

func (i intercepted) WriteHeader(status int)         { i.writeHeader(status) }
func (i intercepted) Write(data []byte) (int, error) { return i.body.Write(data) }

// Unwrap lets http.ResponseController flush.
func (i intercepted) Unwrap() http.ResponseWriter { return i.ResponseWriter }
