package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

// Message is one JSON-RPC request, notification or response.
type Message struct {
	ID     ID
	Method string
	Params jsontext.Value
	Result jsontext.Value
	Error  *Error
}

// IsRequest reports whether m expects a response.
func (m Message) IsRequest() bool { return m.Method != "" && !m.ID.IsZero() }

// IsNotification reports whether m is a one-way message.
func (m Message) IsNotification() bool { return m.Method != "" && m.ID.IsZero() }

// IsResponse reports whether m answers a request.
func (m Message) IsResponse() bool { return m.Method == "" }

// Encode returns m as JSON. Params, Result and the error's Data are copied as they
// are, so the outcome is one line unless they hold line breaks.
func (m Message) Encode() []byte {
	out := make([]byte, 0, 64+len(m.Method)+len(m.Params)+len(m.Result))
	out = append(out, `{"jsonrpc":"2.0"`...)
	if !m.IsNotification() {
		out = append(append(out, `,"id":`...), m.ID.String()...)
	}
	switch {
	case m.Method != "":
		out = appendString(append(out, `,"method":`...), m.Method)
		out = appendMember(out, `,"params":`, m.Params)
	case m.Error != nil:
		out = strconv.AppendInt(append(out, `,"error":{"code":`...), int64(m.Error.Code), 10)
		out = appendString(append(out, `,"message":`...), m.Error.Message)
		out = append(appendMember(out, `,"data":`, m.Error.Data), '}')
	case len(m.Result) == 0:
		out = append(out, `,"result":{}`...)
	default:
		out = appendMember(out, `,"result":`, m.Result)
	}
	return append(out, '}')
}

func appendMember(out []byte, name string, value jsontext.Value) []byte {
	if len(value) == 0 {
		return out
	}
	return append(append(out, name...), value...)
}

// ErrMalformed is wrapped by every error of Decode and DecodeBatch.
var ErrMalformed = errors.New("not a JSON-RPC message")

// Unmarshal decodes the params or the result of a message. Names are case-sensitive;
// bad UTF-8 and repeated keys are tolerated. A number beyond the range of float64 becomes the nearest in it.
func Unmarshal(data []byte, into any) error { return loosejson.Decode(data, into) }

// Marshal encodes params or a result on one line, with map keys in order.
func Marshal(value any) (jsontext.Value, error) {
	return json.Marshal(value, loosejson.Syntax, json.Deterministic(true))
}

// envelopeReader reads from a bytes.Buffer, which jsontext does without copying.
type envelopeReader struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var envelopeReaders = sync.Pool{New: func() any { return new(envelopeReader) }}

// Decode reads one message. Its Params and Result point into data.
func Decode(data []byte) (Message, error) {
	r := envelopeReaders.Get().(*envelopeReader)
	r.reset(data)
	m, err := r.message(data)
	r.reset(nil)
	envelopeReaders.Put(r)
	if err != nil {
		return Message{}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return m, nil
}

// DecodeBatch reads one message, or the array of them that revision 2025-03-26 allows.
func DecodeBatch(data []byte) ([]Message, error) {
	items := []jsontext.Value{data}
	if items[0].Kind() == '[' {
		items = nil
		if err := Unmarshal(data, &items); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
	}
	messages := make([]Message, len(items))
	for i, item := range items {
		var err error
		if messages[i], err = Decode(item); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func (r *envelopeReader) reset(data []byte) {
	r.input = *bytes.NewBuffer(data)
	r.decoder.Reset(&r.input, loosejson.Syntax)
}

func (r *envelopeReader) message(data []byte) (m Message, err error) {
	if open, err := r.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return m, errors.New("no JSON object")
	}
	for r.decoder.PeekKind() != '}' {
		name, err := r.value(data)
		if err != nil {
			return m, err
		}
		value, err := r.value(data)
		if err != nil {
			return m, err
		}
		if err := m.set(name, value); err != nil {
			return m, err
		}
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return m, err
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return m, errors.New("more text follows the object")
	}
	if m.Method == "" && m.Result == nil && m.Error == nil {
		return m, errors.New("it has no method, result or error")
	}
	return m, nil
}

// value returns the next value as a slice of data, which outlives the decoder's own view of it.
func (r *envelopeReader) value(data []byte) (jsontext.Value, error) {
	value, err := r.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(r.decoder.InputOffset())
	return data[end-len(value) : end : end], nil
}

func (m *Message) set(quotedName, value jsontext.Value) error {
	name, _ := jsontext.AppendUnquote(make([]byte, 0, 16), quotedName)
	switch string(name) {
	case "id":
		return m.ID.UnmarshalJSON(value)
	case "method":
		if value.Kind() != '"' {
			return errors.New("its method is not a string")
		}
		m.Method = unquote(value)
	case "params":
		m.Params = value
	case "result":
		m.Result = value
	case "error":
		var failure *Error
		err := Unmarshal(value, &failure)
		m.Error = failure
		return err
	}
	return nil
}
