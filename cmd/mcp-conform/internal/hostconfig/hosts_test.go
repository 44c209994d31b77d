package hostconfig_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/cmd/mcp-conform/internal/hostconfig"
	"github.com/mcpconform/mcp-conform/suites"
)

var _ = Describe("the file of", func() {
	var home string
	BeforeEach(func() {
		var err error
		home, err = filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "PATH": "base", "HELD": "held-value", "BLANK": ""} {
			GinkgoT().Setenv(name, value)
		}
	})
	write := func(name, text string) string {
		path := filepath.Join(home, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return path
	}
	read := func(name, text string, picked ...string) (servers []hostconfig.Server, leftOut []string) {
		GinkgoHelper()
		file, err := hostconfig.Read(write(name, text))
		Expect(err).NotTo(HaveOccurred())
		servers, leftOut, err = file.Servers(picked)
		Expect(err).NotTo(HaveOccurred())
		return servers, leftOut
	}
	only := func(name, text string) suites.Target {
		GinkgoHelper()
		servers, _ := read(name, text)
		Expect(servers).To(HaveExactElements(HaveField("Failed", BeNil())))
		return servers[0].Target
	}
	runs := func(name string, command ...string) OmegaMatcher {
		return And(HaveField("Target.Name", name), HaveField("Target.Command", command))
	}
	fails := func(name, cause string) OmegaMatcher {
		return HaveField("Failed", And(Not(BeNil()), HaveField("Name", name),
			HaveField("Problem.Cause", And(ContainSubstring(cause), Not(ContainSubstring("hunter2")), Not(ContainSubstring("held-value"))))))
	}

	Describe("any host", func() {
		DescribeTable("has an odd entry beside good ones", func(odd, cause string) {
			servers, _ := read("f", "{\"mcpServers\": {\"a\": {\"command\": \"x\"},\n\"odd\": "+odd+", \"b\": {\"command\": \"y\"}}}")
			Expect(servers).To(HaveExactElements(runs("a", "x"), fails("odd", cause), runs("b", "y")))
		},
			Entry(nil, "{\n/* a\nb */\"args\": \"hunter2\"}", `f:4: "mcpServers.odd.args" has to be a list, not text`),
			Entry(nil, `{"command": "x", "env": {"A": ["hunter2"]}}`, `f:2: "mcpServers.odd.env.A" has to be text, not a list`),
			Entry(nil, `{"command": ["x"]}`, `"mcpServers.odd.command" has to be text, not a list`),
			Entry(nil, `{"command": "x", "disabled": "no"}`, `"mcpServers.odd.disabled" has to be true or false, not text`),
			Entry(nil, `"a comment"`, `"mcpServers.odd" has to be an object, not text`),
			Entry(nil, `{"command": "x --pass hunter2"}`, `put its arguments in "args"`),
			Entry(nil, `null`, `either a "command" or a "url"`),
			Entry(nil, `{"command": "x", "url": "http://127.0.0.1"}`, `either a "command" or a "url"`),
			Entry(nil, `{"type": "ws", "url": "ws://127.0.0.1/hunter2"}`, "not an http or https URL"),
			Entry(nil, `{"command": "x", "envFile": "${HELD}"}`, `"${HELD}" cannot be read`),
		)

		It("runs a program with a space in its path", func() {
			program := write("my tools/srv.exe", "")
			Expect(os.Chmod(program, 0o700)).To(Succeed())
			for _, command := range []string{program, "my tools/srv.exe"} {
				Expect(only("f", `{"mcpServers": {"s": {"command": `+strconv.Quote(command)+`}}}`).Command).To(Equal([]string{command}))
			}
		})

		It("leaves out a disabled entry, however odd", func() {
			_, leftOut := read("f", `{"servers": {"a": {"command": "x"}, "b": {"args": 1, "disabled": true}}, "inputs": [7, {"id": "n", "default": 1}]}`)
			Expect(leftOut).To(Equal([]string{"b"}))
		})

		It("has the last of two entries with one name, and both if they are for different hosts", func() {
			servers, _ := read("f", `{"mcpServers": {"s": {"command": "x"}, "s": {"command": "y"}}, "servers": {"s": {"command": "z"}}, "context_servers": [1]}`)
			Expect(servers).To(HaveExactElements(runs("s", "y"), runs("s (servers)", "z"), fails("context_servers", "has to be an object, not a list")))
		})

		It("lets the type choose between a command and a URL", func() {
			Expect(only("f", `{"servers": {"s": {"type": "stdio", "command": "x", "url": "http://127.0.0.1"}}}`).URL).To(BeEmpty())
			Expect(only("f", `{"servers": {"s": {"type": "http", "command": "x", "url": "http://127.0.0.1"}}}`).Command).To(BeEmpty())
		})

		It("takes a default only for a variable that is not set", func() {
			Expect(only("f", `{"mcpServers": {"s": {"command": "x", "args": ["${BLANK:-a}", "${NOT_SET:-b}"]}}}`).Command).To(Equal([]string{"x", "", "b"}))
		})

		It("names every file that it reads, also for a server that is left out", func() {
			path := write(".gemini/settings.json", `{"mcpServers": {
				"a": {"command": "x", "envFile": "${workspaceFolder}/a.env", "disabled": true, "env": {"A": "$NOT_SET"}},
				"b": {"serverUrl": "${file:~/url}"}}}`)
			dotEnv := write(".env", "")
			file, err := hostconfig.Read(path)
			Expect(err).NotTo(HaveOccurred())
			Expect(file.Inputs()).To(ConsistOf(path, dotEnv, filepath.Join(home, "a.env"), filepath.Join(home, "url")))
		})
	})

	Describe("VS Code", func() {
		It("appends PATH, expands ~, and removes a variable that is null", func() {
			write("sub/file", "")
			target := only("copy", `{"servers": {"s": {"command": "~/run", "args": ["~", "~x", "a~/b"], "cwd": "~/sub", "env": {"HELD": null, "PATH": "more"}}}}`)
			Expect(target.Command).To(Equal([]string{home + "/run", home, "~x", "a~/b"}))
			Expect(target.Dir).To(Equal(filepath.Join(home, "sub")))
			Expect(target.Env).To(Equal([]string{"HELD", "PATH=base" + string(os.PathListSeparator) + "more"}))
		})

		It("takes a number as an input's default, whatever the other inputs are", func() {
			Expect(only("copy", `{"inputs": [null, "x", {"id": "q", "default": []}, {"id": "p", "default": 80800000}],
				"servers": {"s": {"command": "x", "args": ["${input:p}"]}}}`).Command).To(Equal([]string{"x", "80800000"}))
		})

		It("is alone in that", func() {
			target := only("copy", `{"mcpServers": {"s": {"command": "x", "args": ["~"], "env": {"PATH": "own"}}}}`)
			Expect([][]string{target.Command, target.Env}).To(Equal([][]string{{"x", "~"}, {"PATH=own"}}))
		})

		DescribeTable("reads an envFile", func(end string) {
			write(".env", strings.Join([]string{"# note", "A=one#note", "B: 'two # words'", "stray", "export C = `$x`", `D="a\nb\"c"`, "PATH=file", ""}, end))
			target := only(".vscode/mcp.json", `{"servers": {"s": {"command": "x", "envFile": ".env", "env": {"PATH": "more"}}}}`)
			Expect(target.Env).To(Equal([]string{"A=one", "B=two # words", "C=$x", "D=a\nb\\\"c", "PATH=file", "PATH=file" + string(os.PathListSeparator) + "more"}))
		},
			Entry("with LF", "\n"), Entry("with CRLF", "\r\n"), Entry("with CR", "\r"),
		)
	})

	Describe("Gemini CLI", func() {
		const entry = `"s": {"command": "x", "args": ["$HELD/a", "$1 $NOT_SET"], "env": {"A": "x$HELD"}`
		DescribeTable("expands $NAME", func(name, text string) {
			target := only(name, text)
			Expect([][]string{target.Command, target.Env}).To(Equal([][]string{{"x", "held-value/a", "$1 $NOT_SET"}, {"A=xheld-value"}}))
			Expect(target.Secrets).To(ContainElement("held-value"))
		},
			Entry("known by its place", ".gemini/settings.json", `{"mcpServers": {`+entry+`}}}`),
			Entry("known by a setting", "mcp.json", `{"mcp": {"excluded": []}, "mcpServers": {`+entry+`}}}`),
			Entry("known by a server's key", "copy", `{"mcpServers": {`+entry+`, "trust": true}}}`),
		)

		It("has $NAME expanded in env and headers, with a note, where nothing tells the host", func() {
			const text = `{"mcpServers": {"s": {"command": "x", "args": ["$HELD"], "env": {"A": "$HELD", "B": "pa$HELD", "C": "$NOT_SET"}}}}`
			servers, _ := read("copy", text)
			Expect(servers[0].Target.Command).To(Equal([]string{"x", "$HELD"}))
			Expect(servers[0].Target.Env).To(Equal([]string{"A=held-value", "B=pa$HELD", "C=$NOT_SET"}))
			Expect(servers[0].Notes).To(HaveExactElements(ContainSubstring("Gemini CLI")))
			for _, name := range []string{"claude_desktop_config.json", ".cursor/mcp.json", "mcp_config.json"} {
				Expect(only(name, text).Env).To(ContainElement("A=$HELD"), name)
			}
		})

		It("is not that of another host with one of its keys pasted in", func() {
			Expect(only(".cursor/mcp.json", `{"mcpServers": {"s": {"command": "x", "trust": true, "env": {"A": "pa$word"}}}}`).Env).To(ConsistOf("A=pa$word"))
		})

		It("prefers httpUrl, and takes a missing variable from the nearest .env", func() {
			write("project/.env", "TOKEN=further")
			write("project/.gemini/.env", "TOKEN=from-file\nHELD=loses")
			target := only("project/.gemini/settings.json", `{"mcpServers": {"s": {"command": "x", "url": "http://127.0.0.1/sse", "httpUrl": "http://127.0.0.1/mcp",
				"headers": {"A": "Bearer $TOKEN", "B": "${HELD} \\$plain"}}}}`)
			Expect(target.URL).To(Equal("http://127.0.0.1/mcp"))
			Expect(target.Header).To(Equal(http.Header{"A": {"Bearer from-file"}, "B": {"held-value $plain"}}))
			Expect(target.Secrets).To(ContainElement("from-file"))
		})

		It("follows mcp.allowed and mcp.excluded, unless a server is named", func() {
			const text = `{"mcp": {"allowed": ["a", "b", "d", "e"], "excluded": ["b"]}, "mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}, "c": {"command": "z"},
				"d": {"command": "x", "env": {"A": "$NOT_SET"}}, "e": {"command": "x", "env": {"A": "pa$hunter2"}}}}`
			servers, leftOut := read("copy", text)
			Expect(servers).To(HaveExactElements(runs("a", "x"), fails("d", "NOT_SET is not set"), fails("e", "a $")))
			Expect(leftOut).To(Equal([]string{"b", "c"}))
			servers, _ = read("copy", text, "b")
			Expect(servers).To(HaveExactElements(runs("b", "y")))
		})

		It("is refused if it is not clear what is excluded", func() {
			Expect(hostconfig.Read(write("f", `{"mcp": {"excluded": "a"}, "mcpServers": {"a": {"command": "x"}}}`))).
				Error().To(MatchError(HaveSuffix(`f:1: "mcp.excluded" has to be a list, not text`)))
		})
	})

	Describe("Claude Code", func() {
		var one, two, text string
		BeforeEach(func() {
			one, two = filepath.Dir(write("one/.git", "")), filepath.Dir(write("two/file", ""))
			text = `{"history": "\ud83d", "mcpServers": {"both": {"command": "user"}, "mine": {"command": "user"}, "off": {"command": "user"}}, "projects": {
				"/none": {"allowedTools": []},
				` + strconv.Quote(two) + `: {"mcpServers": {"both": {"command": "two"}, "theirs": {"command": "two"}}},
				` + strconv.Quote(one) + `: {"mcpServers": {"both": {"command": "one"}}, "disabledMcpServers": ["off"]}}}`
		})

		It("has, within a project, the servers that Claude Code starts there", func() {
			GinkgoT().Chdir(filepath.Dir(write("one/sub/file", "")))
			servers, leftOut := read("copy", text)
			Expect(servers).To(HaveExactElements(runs("both", "one"), runs("mine", "user")))
			Expect(servers).To(HaveEach(And(HaveField("Target.Dir", one), HaveField("Target.Env", ConsistOf("CLAUDE_PROJECT_DIR="+one)))))
			Expect(leftOut).To(Equal([]string{"off", "both (" + two + ")", "theirs"}))
			servers, _ = read("copy", text, "theirs")
			Expect(servers).To(HaveExactElements(HaveField("Target.Dir", two)))
		})

		It("has, elsewhere, those of every project", func() {
			GinkgoT().Chdir(home)
			servers, _ := read("copy", text)
			Expect(servers).To(HaveExactElements(runs("both", "user"), runs("mine", "user"), runs("off", "user"),
				runs("both ("+two+")", "two"), runs("theirs", "two"), runs("both ("+one+")", "one")))
		})

		It("loses only that project's servers if it is not clear which are disabled", func() {
			text := `{"mcpServers": {"mine": {"command": "user"}}, "projects": {"/none": {"disabledMcpServers": 1}, ` + strconv.Quote(one) + `: {},
				` + strconv.Quote(two) + `: {"mcpServers": {"theirs": {"command": "two"}}, "disabledMcpServers": "x"}}}`
			const cause = `disabledMcpServers" has to be a list`
			for dir, want := range map[string][]any{
				one:  {runs("mine", "user")},
				two:  {fails("theirs", cause), fails("mine", cause)},
				home: {runs("mine", "user"), fails("theirs", "copy:2: ")},
			} {
				GinkgoT().Chdir(dir)
				servers, _ := read("copy", text)
				Expect(servers).To(HaveExactElements(want...), dir)
			}
		})

		It("notes a project that is not on this machine, and a headersHelper", func() {
			servers, _ := read("copy", `{"projects": {"/not/here": {"mcpServers": {"a": {"command": "x"}, "b": {"url": "http://127.0.0.1", "headersHelper": "x"}}}}}`)
			Expect(servers).To(HaveExactElements(
				And(HaveField("Target.Dir", home), HaveField("Notes", ConsistOf(ContainSubstring("/not/here")))),
				HaveField("Notes", ConsistOf(ContainSubstring("headersHelper")))))
		})
	})

	It("Windsurf has serverUrl and ${file:PATH}", func() {
		write("key", " file-secret\n")
		target := only("copy", `{"mcpServers": {"s": {"serverUrl": "http://127.0.0.1/${env:HELD}", "headers": {"Key": "${file:~/key}"}}}}`)
		Expect(target.URL).To(Equal("http://127.0.0.1/held-value"))
		Expect(target.Header).To(Equal(http.Header{"Key": {"file-secret"}}))
		Expect(target.Secrets).To(ContainElements("held-value", "file-secret"))
	})

	It("Zed has commands in two forms, URLs and extensions, and no variables", func() {
		servers, leftOut := read(".zed/settings.json", `// Zed settings
			{"context_servers": {
				"flat": {"source": "custom", "command": "x", "args": ["${HELD}"], "env": null},
				"nested": {"command": {"path": "y", "args": ["a"], "env": {"A": "b"}}, "settings": {}},
				"remote": {"url": "http://127.0.0.1", "headers": {"A": "b"}},
				"extension": {"settings": {"key": "hunter2"}},
				"off": {"enabled": false, "settings": {}},
			}}`)
		Expect(servers).To(HaveExactElements(
			And(runs("flat", "x", "${HELD}"), HaveField("Target.Dir", home)),
			And(runs("nested", "y", "a"), HaveField("Target.Env", []string{"A=b"})),
			HaveField("Target.Header", http.Header{"A": {"b"}}), fails("extension", "extension")))
		Expect(leftOut).To(Equal([]string{"off"}))
	})

	Describe("Codex", func() {
		It("passes on only some of the environment, and expands nothing", func() {
			target := only(".codex/config.toml", "model = 'm'\n[mcp_servers.s]\ncommand = 'x'\nargs = ['${HELD}']\nenv_vars = ['HELD', {name = 'NOT_SET'}]\n[mcp_servers.s.env]\nA = '$HELD'")
			Expect(target.Command).To(Equal([]string{"x", "${HELD}"}))
			Expect(target.Dir).To(Equal(home))
			Expect(target.Env).To(And(ContainElements("BLANK", "A=$HELD"), Not(ContainElement(BeElementOf("HELD", "PATH")))))
			Expect(target.Secrets).To(ContainElement("held-value"))
		})

		It("takes a token and headers from variables", func() {
			target := only("copy", `[mcp_servers."a.b"]
				url = "http://127.0.0.1"
				bearer_token_env_var = "HELD"
				http_headers = {A = "plain", B = "loses"}
				env_http_headers = {B = "HELD", C = "BLANK", D = "NOT_SET"}`)
			Expect([]string{target.Name, target.Token}).To(Equal([]string{"a.b", "held-value"}))
			Expect(target.Header).To(Equal(http.Header{"A": {"plain"}, "B": {"held-value"}}))
			Expect(target.Secrets).To(ContainElement("held-value"))
		})

		It("keeps the order and the lines, however the tables are written", func() {
			servers, leftOut := read("copy", `[mcp_servers]
				z = {command = "x"}
				odd.args = "hunter2"
				off = {command = "x", enabled = false}
				[mcp_servers.token]
				url = "http://127.0.0.1"
				bearer_token_env_var = "NOT_SET"
				[mcp_servers.pasted]
				url = "http://127.0.0.1"
				bearer_token_env_var = "ghp_hunter2"
				[mcp_servers.inline]
				url = "http://127.0.0.1"
				bearer_token = "hunter2"`)
			Expect(servers).To(HaveExactElements(runs("z", "x"), fails("odd", `copy:3: "mcp_servers.odd.args" has to be a list, not text`),
				fails("token", "copy:5: the variable NOT_SET"), fails("pasted", "bearer_token_env_var"), fails("inline", "bearer_token_env_var")))
			Expect(leftOut).To(Equal([]string{"off"}))
			servers, _ = read("copy", `mcp_servers = {z = {command = "x"}, a.command = "y"}`)
			Expect(servers).To(HaveExactElements(runs("z", "x"), runs("a", "y")))
		})

		DescribeTable("is refused with the line", func(text, want string) {
			Expect(hostconfig.Read(write("f.toml", text))).Error().To(MatchError(And(ContainSubstring("f.toml"+want), Not(ContainSubstring("hunter2")))))
		},
			Entry(nil, "[mcp_servers.s]\ncommand = hunter2", ":2: this is not valid TOML"),
			Entry(nil, "[mcp_servers.s]\n[mcp_servers.s]", ":2: this is not valid TOML"),
			Entry(nil, "model = 'm'", ": there are no servers"),
			Entry(nil, "[[mcp_servers]]\ncommand = 'x'", ": there are no servers"),
		)
	})
})
