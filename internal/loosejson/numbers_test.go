package loosejson_test

import (
	"math"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

func TestLooseJSON(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "loosejson")
}

var _ = DescribeTable("a number becomes the nearest float64", func(text string, want float64) {
	var untyped any
	Expect(loosejson.Decode([]byte(`{"a":[1,`+text+`],"b":"c"}`), &untyped)).To(Succeed())
	Expect(untyped).To(Equal(map[string]any{"a": []any{1.0, want}, "b": "c"}))

	var typed struct{ A, B *float64 }
	Expect(loosejson.Unmarshal([]byte(`{"A":`+text+`}`), &typed, nil)).To(Succeed())
	Expect(typed.A).To(HaveValue(Equal(want)))
},
	Entry(nil, "1.79769313486232E+308", math.MaxFloat64),
	Entry(nil, "-1e999", -math.MaxFloat64),
	Entry(nil, "1e99999999999999999999", math.MaxFloat64),
	Entry(nil, "1e-999", math.SmallestNonzeroFloat64),
	Entry(nil, "-2.5E-0400", -math.SmallestNonzeroFloat64),
	Entry(nil, "0e-999", 0.0),
	Entry(nil, "1e-100", 1e-100),
)

var _ = It("still refuses an integer that its type cannot hold", func() {
	Expect(loosejson.Decode([]byte(`1e999`), new(int))).NotTo(Succeed())
	Expect(loosejson.Decode([]byte(`99999999999999999999`), new(int))).NotTo(Succeed())
})
