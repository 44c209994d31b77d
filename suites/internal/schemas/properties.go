package schemas

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// isUnicodeProperty reports whether ECMAScript knows what stands between the braces of \p{…}.
func isUnicodeProperty(text string) bool {
	name, value, hasValue := strings.Cut(text, "=")
	switch {
	case !hasValue:
		return isCategory(name) || slices.Contains(binaryProperties, name)
	case name == "General_Category", name == "gc":
		return isCategory(value)
	}
	return slices.Contains([]string{"Script", "sc", "Script_Extensions", "scx"}, name) && scriptName.MatchString(value)
}

func isCategory(name string) bool {
	return unicode.Categories[name] != nil || unicode.CategoryAliases[name] != ""
}

// scriptName is only the form of one, because each version of Unicode adds scripts.
var scriptName = regexp.MustCompile(`^[A-Z][a-z]\w*$`)

// binaryProperties has each name, and behind it any short ones.
var binaryProperties = strings.Fields(`
	ASCII ASCII_Hex_Digit AHex Alphabetic Alpha Any Assigned Bidi_Control Bidi_C Bidi_Mirrored Bidi_M Case_Ignorable CI Cased
	Changes_When_Casefolded CWCF Changes_When_Casemapped CWCM Changes_When_Lowercased CWL Changes_When_NFKC_Casefolded CWKCF
	Changes_When_Titlecased CWT Changes_When_Uppercased CWU Dash Default_Ignorable_Code_Point DI Deprecated Dep Diacritic Dia
	Emoji Emoji_Component EComp Emoji_Modifier EMod Emoji_Modifier_Base EBase Emoji_Presentation EPres Extended_Pictographic ExtPict
	Extender Ext Grapheme_Base Gr_Base Grapheme_Extend Gr_Ext Hex_Digit Hex IDS_Binary_Operator IDSB IDS_Trinary_Operator IDST
	ID_Continue IDC ID_Start IDS Ideographic Ideo Join_Control Join_C Logical_Order_Exception LOE Lowercase Lower Math
	Noncharacter_Code_Point NChar Pattern_Syntax Pat_Syn Pattern_White_Space Pat_WS Quotation_Mark QMark Radical Regional_Indicator RI
	Sentence_Terminal STerm Soft_Dotted SD Terminal_Punctuation Term Unified_Ideograph UIdeo Uppercase Upper Variation_Selector VS
	White_Space WSpace space XID_Continue XIDC XID_Start XIDS`)
