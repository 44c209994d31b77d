package protocol_test

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mcpconform/mcp-conform/protocol"
)

// checkDecode holds Decode to the standard library's reading of text, and to its own Encode.
func checkDecode(text []byte) (accepted bool, err error) {
	input := bytes.Clone(text)
	first, err := protocol.Decode(input)
	if !bytes.Equal(input, text) {
		return false, fmt.Errorf("it was changed to %q", input)
	}
	if errors.Is(err, protocol.ErrMalformed) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var members map[string]stdjson.RawMessage
	if err := stdjson.Unmarshal(text, &members); err != nil {
		return true, fmt.Errorf("it is no JSON object: %w", err)
	}
	if !bytes.Equal(first.Params, members["params"]) || !bytes.Equal(first.Result, members["result"]) {
		return true, fmt.Errorf("it gave the params %q and the result %q", first.Params, first.Result)
	}
	second, err := protocol.Decode(first.Encode())
	if err != nil {
		return true, fmt.Errorf("it was encoded as %q: %w", first.Encode(), err)
	}
	if second.ID != first.ID || second.Method != first.Method || !bytes.Equal(second.Encode(), first.Encode()) {
		return true, fmt.Errorf("it was encoded as %q, and then as %q", first.Encode(), second.Encode())
	}
	return true, nil
}

var _ = It("reads generated envelopes as encoding/json does, and encodes them stably", func() {
	member := rapid.StringMatching(` ?"(id|method|params|result|error|re\\u0073ult|ID)" ?: ?` +
		`(null|0|-1e3|""|"a\\n"|"\\ud800"|\[\]|\{\}|\{"code":1,"message":"é","data":\[1\]\}|\{|tru) ?`)
	envelopes := rapid.SliceOfN(member, 1, 4)
	accepted := 0
	for seed := range 1000 {
		text := "{" + strings.Join(envelopes.Example(seed), ",") + "}"
		ok, err := checkDecode([]byte(text))
		Expect(err).NotTo(HaveOccurred(), "text %q", text)
		if ok {
			accepted++
		}
	}
	Expect(accepted).To(BeNumerically("~", 500, 400), "the generator should give both good and bad texts")
})

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"id":"\u0031","method":"ping","params":{}}`))
	f.Add([]byte(`{"id":1e3,"error":{"code":1,"message":"m","data":null}}`))
	f.Add([]byte(` {"result":1, "id":null, "re\u0073ult" : [{"a":"\ud800"}]} `))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := checkDecode(text); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
	})
}
