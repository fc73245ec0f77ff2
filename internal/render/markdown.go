package render

import "strings"

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	// GitHub finds mentions and issue numbers after it has undone escapes; a word joiner stops that.
	"@", "@&#8288;", "#", `\#&#8288;`,
)

// Markdown escapes text for one line or table cell of GitHub's Markdown.
func Markdown(text string) string { return markdownEscapes.Replace(Safe(text)) }

// MarkdownCode returns text as a code span. In a table, pass it through MarkdownCell.
func MarkdownCode(text string) string {
	text = Safe(text)
	if text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if strings.Contains(text, "`") || strings.HasSuffix(text, `\`) {
		text = " " + text + " "
	}
	return fence + text + fence
}

// MarkdownCell keeps the bars in a code span from ending its table cell.
func MarkdownCell(code string) string {
	// A backslash before a bar would cancel the bar's escape in some parsers.
	return strings.NewReplacer(`\|`, "\\\u2060\\|", "|", `\|`).Replace(code)
}

// MarkdownBlock returns text as a fenced block that the text cannot close.
func MarkdownBlock(language, text string) string {
	fence := fenceFor(text, 3)
	return fence + language + "\n" + SafeLines(strings.TrimRight(text, "\n")) + "\n" + fence + "\n"
}

func fenceFor(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

var addressEscapes = strings.NewReplacer(
	" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C", "`", "%60", `"`, "%22")

// MarkdownLink links Markdown to an http(s) address, and leaves it alone for any other.
func MarkdownLink(markdown, address string) string {
	if !IsWebAddress(address) {
		return markdown
	}
	return "[" + markdown + "](" + addressEscapes.Replace(Safe(address)) + ")"
}
