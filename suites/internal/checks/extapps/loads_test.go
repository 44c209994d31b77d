package extapps

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestApps(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "extapps")
}

var _ = DescribeTable("A view loads", func(document string, want ...string) {
	found := []string{}
	for _, l := range loadsOf(document) {
		found = append(found, l.list+" "+l.origin())
	}
	Expect(found).To(Equal(append([]string{}, want...)))
},
	Entry("by its tags", `<SCRIPT SRC=https://a.test/x.js></SCRIPT><link rel="stylesheet" href="//b.test/x.css"><img srcset="https://c.test/1 1x, https://d.test/2 2x"/><iframe src="https://e.test">`,
		"resourceDomains https://a.test", "resourceDomains https://b.test", "resourceDomains https://c.test", "resourceDomains https://d.test", "frameDomains https://e.test"),
	Entry("from its base", `<base href="https://a.test/"><script src="x.js"></script>`, "baseUriDomains https://a.test", "resourceDomains https://a.test"),
	Entry("code from beside itself", `<script src="/assets/a.js"></script><link rel=stylesheet href="a.css"><link rel=icon href="a.png"><script src="data:text/javascript,"></script>`,
		"resourceDomains https://", "resourceDomains https://"),
	Entry("by its styles", `<style>@import "https://a.test/x.css"; b {background: url( 'https://b.test/x' )}</style><p style="background:url(https://c.test/x)">`,
		"resourceDomains https://a.test", "resourceDomains https://b.test", "resourceDomains https://c.test"),
	Entry("by its scripts", "<script type=module>import {a} from 'https://a.test/m'; await import(\"https://b.test/m\"); fetch(`https://c.test/${id}`); new WebSocket('wss://d.test')</script>",
		"connectDomains https://c.test", "connectDomains wss://d.test", "resourceDomains https://a.test", "resourceDomains https://b.test"),
	Entry("by its import map", `<script type="importmap">{"imports": {"a": "https://a.test/a.js"}}</script>`, "resourceDomains https://a.test"),
	Entry("nothing by a link, a text, a namespace or data", `<a href="https://a.test">fetch("https://a.test")</a><link rel=canonical href="https://a.test"><link rel=preconnect href="https://a.test">
		<svg xmlns="http://www.w3.org/2000/svg"></svg><img src="data:image/png;base64,AA=="><img src="x.png"><script type="application/json">"fetch('https://a.test')"</script>`),
	Entry("nothing by a comment", "<!-- <script src='https://a.test'></script> --><style>/* url(https://a.test) */</style><script>// fetch('https://a.test')\nconst docs = 'https://a.test'</script>"),
	Entry("nothing that it works out", "<script>fetch(`https://${host}/a`); fetch(`https://api.${domain}/a`); fetch('https://api.' + domain)</script>"),
)

var _ = DescribeTable("A source of a CSP allows", func(source, address string, want bool) {
	Expect(slices.ContainsFunc(loadsOf(`<img src="`+address+`">`), func(l load) bool { return l.isAllowedBy(source) })).To(Equal(want))
},
	Entry(nil, "https://a.test", "https://A.test:443/x", true),
	Entry(nil, "https://a.test/", "https://a.test/x", true),
	Entry(nil, "a.test", "https://a.test/x", true),
	Entry(nil, "http://a.test", "https://a.test/x", true),
	Entry(nil, "https://a.test", "http://a.test/x", false),
	Entry(nil, "https://a.test", "wss://a.test/x", false),
	Entry(nil, "https://a.test", "https://a.test:8443/x", false),
	Entry(nil, "https://a.test:*", "https://a.test:8443/x", true),
	Entry(nil, "https://a.test", "https://a.test.b.test/x", false),
	Entry(nil, "https://*.a.test", "https://b.c.a.test/x", true),
	Entry(nil, "https://*.a.test", "https://a.test/x", false),
	Entry(nil, "https://a.test/lib/", "https://a.test/lib/x", true),
	Entry(nil, "https://a.test/lib", "https://a.test/lib/x", false),
	Entry(nil, "https:", "https://a.test/x", true),
)
