package fakeserver_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("Asking the client", func() {
	const (
		script = `{"tools":[{"name":"plan","steps":[
			{"ask":[{"key":"who","method":"elicitation/create","params":{"message":"Who goes to ${arguments.city}?",
					"requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}},
				{"key":"where","method":"roots/list"}]},
			{"ask":[{"key":"alive","method":"ping"}]},
			{"ask":[{"key":"idea","method":"sampling/createMessage","params":{"maxTokens":5,"messages":[],"systemPrompt":"${answers.who.content.name}"}}]},
			{"text":"${answers.who.content.name} in ${answers.where.roots.0.uri}: ${answers.idea.content.text}"}]}],
			"reactions":[{"when":{"method":"tools/call","answers":{"who":{"action":"decline"}}},"steps":[{"text":"Declined"}]}]}`
		plan    = `"name":"plan","arguments":{"city":"Oslo"}`
		who     = `{"action":"accept","content":{"name":"A \"B\""}}`
		where   = `{"roots":[{"uri":"file:///a"}]}`
		idea    = `{"role":"assistant","model":"m","content":{"type":"text","text":"walk"}}`
		outcome = `A \"B\" in file:///a: walk`
	)

	Context("in a session", func() {
		It("takes requests, answered in any order", func() {
			client := overHTTP(scripted(script))
			client = client.with(protocol.HeaderSessionID, client.post(capableHandshake(everyCapability)).Header.Get(protocol.HeaderSessionID))
			client.post(initialized)
			stream := client.stream(http.MethodPost, request("tools/call", "{"+plan+"}"))
			first, second := stream.next(), stream.next()
			Expect(at(first.Params, "message")).To(Equal(`"Who goes to Oslo?"`))
			client.post(result(second.ID, where))
			client.post(result(first.ID, who))
			alive := stream.next()
			Expect(alive.Method).To(Equal("ping"))
			client.post(result(alive.ID, "{}"))
			client.post(result(stream.next().ID, idea))
			Expect(string(stream.next().Result)).To(ContainSubstring(outcome))
		})

		It("turns a refusal into a tool's error", func() {
			client := capable(fakeserver.Options{}, everyCapability)
			asked := client.call("tools/call", `{"name":"ask_model"}`)
			Expect(client.ask(`{"jsonrpc":"2.0","id":` + asked.ID.String() + `,"error":{"code":-1,"message":"No"}}`)).
				To(And(ContainSubstring("refused: No"), ContainSubstring(`"isError":true`)))
		})

		It("withdraws its request when the call is cancelled", func() {
			client := capable(fakeserver.Options{}, everyCapability)
			asked := client.call("tools/call", `{"name":"ask_model"}`)
			Expect(at(decode(client.ask(cancelFirst)).Params, "requestId")).To(Equal(asked.ID.String()))
		})

		It("can follow a notification", func() {
			client := capable(reacting(protocol.NotifyInitialized,
				`{"ask":[{"key":"k","method":"roots/list"}]},{"notify":{"method":"seen","params":{"roots":"${answers.k.roots}"}}}`), everyCapability)
			Expect(at([]byte(client.ask(result(client.next().ID, where))), "params")).To(MatchJSON(where))
		})
	})

	Context("in 2026-07-28", func() {
		var client pipeClient
		var first []byte
		retry := func(params string, after []byte, responses string) protocol.Message {
			return decode(client.ask(modern("tools/call",
				params+`,"requestState":`+at(after, "requestState")+`,"inputResponses":{`+responses+`},`, everyCapability)))
		}
		BeforeEach(func() {
			client = overPipes(scripted(script))
			first = decode(client.ask(modern("tools/call", plan+",", everyCapability))).Result
		})

		It("takes rounds, and asks again for what is missing", func() {
			Expect(at(first, "resultType")).To(Equal(`"input_required"`))
			Expect(at(first, "inputRequests", "who", "params", "message")).To(Equal(`"Who goes to Oslo?"`))
			again := retry(plan, first, `"who":`+who+`,"unasked":{}`).Result
			Expect(at(again, "inputRequests")).To(MatchJSON(`{"where":{"method":"roots/list","params":{}}}`))
			second := retry(plan, again, `"where":`+where).Result
			Expect(at(second, "inputRequests", "idea", "params", "systemPrompt")).To(Equal(`"A \"B\""`))
			Expect(string(retry(plan, second, `"idea":`+idea).Result)).To(ContainSubstring(outcome))
		})

		It("hands over to a reaction to the answers", func() {
			Expect(string(retry(plan, first, `"who":{"action":"decline"},"where":`+where).Result)).To(ContainSubstring("Declined"))
		})

		It("refuses a state that is altered or from another request, and an answer that breaks the form", func() {
			altered := strings.Replace(string(first), `"requestState":"e`, `"requestState":"f`, 1)
			Expect(retry(plan, []byte(altered), "").Error).To(HaveField("Code", -32602))
			Expect(retry(`"name":"plan","arguments":{"city":"Rome"}`, first, "").Error).To(HaveField("Code", -32602))
			Expect(retry(plan, first, `"who":{"action":"accept","content":{"name":5}},"where":`+where).Error).To(HaveField("Code", -32602))
		})

		It("names the capabilities that are missing", func() {
			Expect(string(decode(client.ask(modern("tools/call", plan+",", `{"elicitation":{"url":{}}}`))).Error.Data)).
				To(MatchJSON(`{"requiredCapabilities":{"elicitation":{"form":{}},"roots":{}}}`))
		})

		It("lets a script spell out a state of its own", func() {
			client = overPipes(scripted(`{"reactions":[
				{"when":{"method":"tools/call","params":{"requestState":"mine"}},"steps":[{"text":"Echoed"}]},
				{"when":{"method":"tools/call"},"steps":[{"reply":{"resultType":"input_required","requestState":"mine"}}]}]}`))
			first = decode(client.ask(modern("tools/call", plan+",", "{}"))).Result
			Expect(string(retry(plan, first, "").Result)).To(ContainSubstring("Echoed"))
		})
	})
})
