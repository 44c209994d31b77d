package fakeserver_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("tasks", func() {
	withTasks := fakeserver.Options{Tasks: true, Replies: fakeserver.JSON}
	const digest = `{"name":"digest","arguments":{"text":"x"},"task":{"ttl":5}}`

	start := func(client webClient, params string) (reference string) {
		GinkgoHelper()
		var result struct {
			Task struct {
				ID string `json:"taskId"`
			} `json:"task"`
		}
		Expect(protocol.Unmarshal(decode(client.post(request("tools/call", params)).Body).Result, &result)).To(Succeed())
		Expect(result.Task.ID).NotTo(BeEmpty())
		return fmt.Sprintf(`{"taskId":%q}`, result.Task.ID)
	}

	It("gives the tool's result, with the task's id", func() {
		client := overHTTP(withTasks).inSession(protocol.Rev20251125)
		task := start(client, digest)
		Expect(decode(client.post(request("tasks/result", task)).Body).Result).To(MatchJSON(`{"structuredContent":{"text":"x"},
			"content":[{"type":"text","text":"{\"text\":\"x\"}"}],"_meta":{"io.modelcontextprotocol/related-task":` + task + `}}`))
		Expect(client.post(request("tasks/get", task)).Body).To(And(ContainSubstring(`"status":"completed"`), ContainSubstring(`"ttl":5`)))
	})

	It("cancels a new task, once", func() {
		client := overHTTP(withTasks).inSession(protocol.Rev20251125)
		task := start(client, digest)
		Expect(client.post(request("tasks/cancel", task)).Body).To(ContainSubstring(`"status":"cancelled"`))
		Expect(decode(client.post(request("tasks/cancel", task)).Body).Error).To(HaveField("Code", protocol.CodeInvalidParams))
		Expect(decode(client.post(request("tasks/result", task)).Body).Error).NotTo(BeNil())
	})

	It("keeps a task from other sessions", func() {
		server := overHTTP(withTasks)
		task := start(server.inSession(protocol.Rev20251125), digest)
		other := server.inSession(protocol.Rev20251125)
		Expect(decode(other.post(request("tasks/get", task)).Body).Error).To(HaveField("Code", protocol.CodeInvalidParams))
		Expect(decode(other.post(request("tasks/list", `{}`)).Body).Result).To(MatchJSON(`{"tasks":[]}`))
	})

	It("has none in an earlier revision, where every tool runs at once", func() {
		client := overPipes(fakeserver.Options{Tasks: true, PageSize: 100})
		Expect(client.ask(initialize(protocol.Rev20250618))).NotTo(ContainSubstring("tasks"))
		client.tell(initialized)
		Expect(client.ask(request("tools/list", `{}`))).To(And(ContainSubstring("stumble"), Not(ContainSubstring("taskSupport"))))
		Expect(client.ask(request("tools/call", `{"name":"stumble","task":{}}`))).To(ContainSubstring("Stumbled."))
		Expect(client.call("tasks/list", `{}`).Error).To(HaveField("Code", protocol.CodeMethodNotFound))
	})
})
