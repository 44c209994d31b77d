package tree

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Path leads to one value. Its segments are member names, or indexes of type int.
type Path []any

var segment = regexp.MustCompile(`^(?:\.([^.\[\]*]+)|\['([^']*)'\]|\[(-?\d{1,9})\])`)

// ParsePath reads the JSONPath of one value, such as $.items[0]['a.b']. The leading $. is optional.
func ParsePath(text string) (path Path, err error) {
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted {
		rest = "." + rest
	}
	for rest != "" {
		match := segment.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q is not the path of one value, such as $.structuredContent.items[0].name", text)
		}
		if index, err := strconv.Atoi(match[3]); err == nil {
			path = append(path, index)
		} else {
			path = append(path, match[1]+match[2])
		}
		rest = rest[len(match[0]):]
	}
	return path, nil
}

func (p Path) String() string {
	text := []byte("$")
	for _, segment := range p {
		if index, isIndex := segment.(int); isIndex {
			text = fmt.Appendf(text, "[%d]", index)
		} else {
			text = fmt.Appendf(text, ".%s", segment)
		}
	}
	return string(text)
}

// In returns the value that p leads to. A negative index counts from the end.
func (p Path) In(value any) (_ any, found bool) {
	for _, segment := range p {
		switch segment := segment.(type) {
		case string:
			if value, found = AsObject(value)[segment]; !found {
				return nil, false
			}
		case int:
			array, _ := value.([]any)
			if segment < 0 {
				segment += len(array)
			}
			if segment < 0 || segment >= len(array) {
				return nil, false
			}
			value = array[segment]
		}
	}
	return value, true
}
