package protocol_test

import (
	"errors"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/protocol"
)

func decode(text string) protocol.Message {
	GinkgoHelper()
	message, err := protocol.Decode([]byte(text))
	Expect(err).NotTo(HaveOccurred())
	return message
}

var _ = Describe("the envelope", func() {
	DescribeTable("survives decoding and encoding",
		func(members string, isKind func(protocol.Message) bool) {
			text := `{"jsonrpc":"2.0",` + members + `}`
			Expect(isKind(decode(text))).To(BeTrue())
			Expect(string(decode(text).Encode())).To(Equal(text))
		},
		Entry("id 0", `"id":0,"method":"ping"`, protocol.Message.IsRequest),
		Entry("an empty string id", `"id":"","method":"ping"`, protocol.Message.IsRequest),
		Entry("numbers above 2^53", `"id":9007199254740993,"result":{"n":9007199254740995}`, protocol.Message.IsResponse),
		Entry("a notification", `"method":"a\"b","params":{"x": [1]}`, protocol.Message.IsNotification),
		Entry("an error without an id", `"id":null,"error":{"code":-32700,"message":"no","data":[1]}`, protocol.Message.IsResponse),
	)

	It("compares ids by type and value, not by escaping", func() {
		Expect(decode(`{"id":"\u0031","result":{}}`).ID).To(Equal(protocol.StringID("1")))
		Expect(decode(`{ "id" : 1 , "result":{}}`).ID).To(Equal(protocol.IntID(1)))
		Expect(protocol.StringID("1")).NotTo(Equal(protocol.IntID(1)))
	})

	It("tolerates bad UTF-8, unknown members and a null error", func() {
		message := decode("{\"x\":[],\"id\":1,\"error\":null,\"result\":\"\xff\"}")
		Expect(message.Error).To(BeNil())
		Expect(string(message.Result)).To(Equal("\"\xff\""))
	})

	It("leaves an earlier message alone", func() {
		first := decode(`{"id":1,"result":"first"}`)
		decode(`{"id":2,"result":"other"}`)
		Expect(string(first.Result)).To(Equal(`"first"`))
	})

	DescribeTable("refuses",
		func(text string) {
			Expect(protocol.DecodeBatch([]byte(text))).Error().To(MatchError(protocol.ErrMalformed))
		},
		Entry("nothing", ``),
		Entry("a banner", `listening`),
		Entry("a log line", `{"level":"info"}`),
		Entry("names in the wrong case", `{"ID":1,"Result":{}}`),
		Entry("half a message", `{"id":1,"result":{}`),
		Entry("trailing text", `{"id":1,"result":{}} x`),
		Entry("an object as id", `{"id":{},"result":{}}`),
		Entry("a number as method", `{"method":1}`),
		Entry("a string as error", `{"id":1,"error":"no"}`),
		Entry("a batch with a bad item", `[{"method":"a"},1]`),
		Entry("endless nesting", `{"id":1,"result":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+`}`),
	)

	DescribeTable("finds the requests in a text",
		func(text, want string, wantOneWay bool) {
			ids, oneWay := protocol.RequestIDs([]byte(text))
			Expect(fmt.Sprint(ids)).To(Equal(want))
			Expect(oneWay).To(Equal(wantOneWay))
		},
		Entry("a batch", ` [{"id":1,"method":"a"},{"method":"b"},{"id":"x","method":"c"}]`, `[1 "x"]`, false),
		Entry("a response", `{"id":1,"result":{}}`, `[]`, true),
		Entry("malformed text", `{`, `[]`, false),
	)

	It("matches errors by code", func() {
		err := fmt.Errorf("call: %w", &protocol.Error{Code: protocol.CodeMethodNotFound, Message: "no"})
		Expect(errors.Is(err, &protocol.Error{Code: protocol.CodeMethodNotFound})).To(BeTrue())
		Expect(errors.Is(err, &protocol.Error{Code: protocol.CodeInvalidParams})).To(BeFalse())
	})

	It("tells a declared capability from an absent one", func() {
		Expect(protocol.Marshal(protocol.ServerCapabilities{Logging: &protocol.Capability{}})).To(BeEquivalentTo(`{"logging":{}}`))
	})
})

func ExampleDecode() {
	message, _ := protocol.Decode([]byte(`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`))
	fmt.Printf("%s\n", protocol.Message{ID: message.ID}.Encode())
	// Output: {"jsonrpc":"2.0","id":9007199254740993,"result":{}}
}
