package ci_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/mcpconform/mcp-conform/fakeserver"
)

type inputs = map[string]string

type step struct {
	Name, Run, Uses string
	Env, With       map[string]string
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

func readAction() action { return parseYAML[action](read(root, "action.yml")) }

func (a action) step(name string) step {
	return a.Runs.Steps[slices.IndexFunc(a.Runs.Steps, func(s step) bool { return s.Name == name })]
}

// runAction runs the judging step in dir, and leaves the files summary and output there.
func runAction(dir string, with inputs) *gexec.Session {
	GinkgoHelper()
	a := readAction()
	for name := range with {
		Expect(a.Inputs).To(HaveKey(name))
	}
	judge := a.step("Judge the server")
	write(dir, "summary", "")
	env := []string{"GITHUB_STEP_SUMMARY=" + filepath.Join(dir, "summary"), "GITHUB_OUTPUT=" + filepath.Join(dir, "output")}
	for variable, expression := range judge.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		Expect(a.Inputs).To(HaveKey(name))
		env = append(env, variable+"="+with[name])
	}
	return bash(dir, judge.Run, env...)
}

var _ = Describe("The Action", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("has no expression in a script", func() {
		Expect(readAction().Runs.Steps).To(HaveEach(HaveField("Run", Not(ContainSubstring("${{")))))
	})

	It("fails on a finding, and still writes the summary and its output", func() {
		Expect(runAction(dir, inputs{
			"command": "mcp-conform fake --stdio --fault tool-name-with-dot", "fail-on": "advice", "args": "--rule\r\n\n  tool-name-* \n",
		})).To(gexec.Exit(1))
		Expect(read(dir, "summary")).To(And(HavePrefix("## mcp-conform: FAILED\n"), ContainSubstring("#### `tool-name-portable`")))
		Expect(read(dir, "output")).To(Equal("exit-code=1\n"))
	})

	It("sends the token, and keeps it out of the summary", func() {
		fake, err := fakeserver.New(fakeserver.Options{})
		Expect(err).NotTo(HaveOccurred())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer token-secret" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			fake.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		DeferCleanup(fake.Close)
		Expect(runAction(dir, inputs{"url": server.URL + "/mcp", "token": "token-secret", "args": "--rule=tool-name-*"})).To(gexec.Exit(0))
		Expect(read(dir, "summary")).To(And(HavePrefix("## mcp-conform: PASSED\n"), Not(ContainSubstring("token-secret"))))
	})

	It("passes on the configuration file", func() {
		write(dir, "my config.yaml", "nonsense: true\n")
		session := runAction(dir, inputs{"config": "my config.yaml"})
		Expect(session).To(gexec.Exit(2))
		Expect(string(session.Err.Contents())).To(ContainSubstring("my config.yaml:1:"))
	})

	It("takes a file name as it is written", func() {
		const name = `a "b"; $(echo c) *.json`
		Expect(runAction(dir, inputs{"baseline": name, "args": "--demo\n--rule=tool-name-*\n--update-baseline\n--report=json=r " + name})).To(gexec.Exit(0))
		Expect(read(dir, name)).To(ContainSubstring("baselineVersion"))
		Expect(read(dir, "r "+name)).To(ContainSubstring("formatVersion"))
	})
})
