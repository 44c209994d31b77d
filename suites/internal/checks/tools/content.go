package tools

import (
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif" // these three register their formats
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"regexp"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
)

func contentPredicates() []grammar.Predicate {
	return []grammar.Predicate{
		grammar.Fixed("says more in its text than in its structuredContent",
			"A tool's result whose text is the longer of the two, with 8 or more different words, and most of them, in the text alone.", grammar.Message, saysMoreInText()),
		grammar.Fixed("holds an image of another type than it names", "An image block whose first bytes are those of a known format, and not of its mimeType.", grammar.JSON, isMislabelled()),
		{
			Term:  grammar.Term{Phrase: "holds an image with a side of over {int} pixels", Help: "An image block with a PNG, JPEG or GIF."},
			Looks: grammar.JSON, Build: func(args []grammar.Arg) (grammar.Test, error) { return hasSideOver(args[0].Ints[0]), nil },
		},
	}
}

var word = regexp.MustCompile(`[\pL\pN]{3,}`)

func wordsIn(text string) map[string]bool {
	const most = 1 << 16 // bytes, which are plenty to tell
	words := map[string]bool{}
	for _, w := range word.FindAllString(strings.ToLower(text[:min(len(text), most)]), -1) {
		words[w] = true
	}
	return words
}

// wordsLost counts the words of a result's text that a host loses by showing only structuredContent.
// It is zero for a summary or another rendering of the same data.
func wordsLost(result tree.Object) (lost int) {
	var text strings.Builder
	for _, block := range result.Objects("content") {
		text.WriteString(block.Text("text") + "\n")
	}
	structured := strings.ToLower(tree.Show(result.Get("structuredContent")))
	if !result.Has("structuredContent") || text.Len() <= len(structured) {
		return 0
	}
	words := wordsIn(text.String())
	for w := range words {
		if !strings.Contains(structured, w) {
			lost++
		}
	}
	if lost < 8 || 2*lost <= len(words) {
		return 0
	}
	return lost
}

func saysMoreInText() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool { return wordsLost(item.Reply.Response.Result()) > 0 },
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			return []grammar.Flaw{{
				Key: flaw.Missing.At("$.result.structuredContent"), Expected: grammar.Expecting("structuredContent with all that the text says", !want),
				Got: fmt.Sprintf("%d different words in the text alone", wordsLost(item.Reply.Response.Result())),
			}}
		},
	}
}

// sniffedType is empty unless the block's data starts as an image does.
func sniffedType(block tree.Object) string {
	const head = 32 // characters of base64
	data := block.Text("data")
	start, _ := base64.StdEncoding.DecodeString(data[:min(len(data), head)]) // another rule reports what is no base64
	if sniffed := http.DetectContentType(start); strings.HasPrefix(sniffed, "image/") && sniffed != "image/x-icon" {
		return sniffed
	}
	return ""
}

func isMislabelled() grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			block := tree.AsObject(item.Value)
			return sniffedType(block) != "" && sniffedType(block) != block.Text("mimeType")
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			block := tree.AsObject(item.Value)
			item.Path += ".mimeType"
			return []grammar.Flaw{item.Flaw(flaw.WrongValue, grammar.Expecting(fmt.Sprintf("%q", sniffedType(block)), !want), block.Describe("mimeType"))}
		},
	}
}

// sizeOf reads only the image's header. It is zero for what is no image of a known format.
func sizeOf(block tree.Object) image.Config {
	size, _, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(block.Text("data"))))
	return size
}

func hasSideOver(limit int) grammar.Test {
	return grammar.Test{
		Holds: func(item grammar.Item) bool {
			size := sizeOf(tree.AsObject(item.Value))
			return max(size.Width, size.Height) > limit
		},
		Explain: func(item grammar.Item, want bool) []grammar.Flaw {
			size := sizeOf(tree.AsObject(item.Value))
			return []grammar.Flaw{item.Flaw(flaw.WrongValue, grammar.Expecting(fmt.Sprintf("at most %d pixels on a side", limit), !want), fmt.Sprintf("%d × %d", size.Width, size.Height))}
		},
	}
}
