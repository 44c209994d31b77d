package loosejson

import (
	"bytes"
	"encoding/base64"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var bytesType = reflect.TypeFor[[]byte]()

// setScalar reports whether value fits target, as it is or in its plain form.
func setScalar(target reflect.Value, value jsontext.Value) bool {
	into := target.Addr().Interface()
	switch {
	case Decode(value, into) == nil:
		return true
	case value.Kind() == '0':
		integer, ok := plainInteger(value)
		return ok && json.Unmarshal(integer, into) == nil
	case value.Kind() == '[' && len(bytes.TrimSpace(value[1:len(value)-1])) == 0: // PHP has one type for lists and maps
		return json.Unmarshal([]byte("{}"), into) == nil
	case value.Kind() == '"' && target.Type() == bytesType:
		data, err := decodeBase64(value)
		target.SetBytes(data)
		return err == nil
	}
	return false
}

// plainInteger rewrites 1024.0 and 1.024e3, which JSON Schema counts as integers. From 2^53 on,
// the writer's float may have been rounded.
func plainInteger(number jsontext.Value) (jsontext.Value, bool) {
	n, err := strconv.ParseFloat(string(number), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) >= 1<<53 {
		return nil, false
	}
	return strconv.AppendInt(nil, int64(n), 10), true
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", " ", "", "\t", "", "\r", "", "\n", "")

// decodeBase64 takes both alphabets, with or without padding and white space.
func decodeBase64(quoted jsontext.Value) ([]byte, error) {
	text, err := jsontext.AppendUnquote(nil, quoted)
	if err != nil {
		return nil, err
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(toStandardBase64.Replace(string(text)), "="))
}
