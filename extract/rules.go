package extract

// The types here are rules as plain data, as a site file or a program states
// them. Their tags are the one definition behind the site-file loader, the
// JSON Schema and the reference: yaml names the key, doc explains it, enum
// lists its values, and short names the key that a bare scalar stands for.

// A Kind is the rules for one kind of page.
type Kind struct {
	Name       string   `yaml:"-"`
	Follow     []Link   `yaml:"follow" doc:"Links to follow from this page."`
	Each       *Source  `yaml:"each" doc:"Gives one row for each match. Without it, the page is one row."`
	Fields     []Field  `yaml:"fields" doc:"The values of a row, by name, in the order they are written."`
	Key        []string `yaml:"key" doc:"The fields that identify a row. Default: the page's URL, or with each, all fields."`
	Detail     *Link    `yaml:"detail" doc:"The row is not written, but completed by the fields of the page that it links to."`
	MayBeEmpty bool     `yaml:"may_be_empty" doc:"A page of this kind may have no rows and no links, as a search without results does."`
}

// A Source says where on a page a value, a row or a link is.
type Source struct {
	CSS        string `yaml:"css" short:"true" doc:"A CSS selector."`
	XPath      string `yaml:"xpath" doc:"An XPath 1.0 expression."`
	JSON       string `yaml:"json" doc:"A gjson path into a JSON reply, or into the element that css picks."`
	Structured string `yaml:"structured" doc:"A schema.org path such as Product.offers.price, over JSON-LD, microdata and OpenGraph."`
	URL        bool   `yaml:"url" doc:"The page's own URL."`
	Self       bool   `yaml:"self" doc:"The each element itself."`
	Value      string `yaml:"value" doc:"A constant."`
	Page       bool   `yaml:"page" doc:"With each: look in the whole page, instead of in the each element."`
	Attr       string `yaml:"attr" doc:"Read this attribute instead of the text. Links and url fields read href, or else src; meta gives its content, and time gives a date its datetime."`
	Without    string `yaml:"without" doc:"A CSS selector for parts to leave out of the element's text, such as a footnote mark."`
	Capture    string `yaml:"capture" doc:"Keep the first group of this regular expression."`
}

// A Link is a rule that finds pages to visit.
type Link struct {
	Source     `yaml:",inline"`
	To         string `yaml:"to" doc:"The kind of the linked page."`
	URLPattern string `yaml:"url_pattern" doc:"Follow only the URLs that match this regular expression."`
	Template   string `yaml:"template" doc:"Build the URL from the value found, which stands in for {}, as in /api/items/{}."`
	Param      string `yaml:"param" doc:"Repeat this page's request with this parameter, of its query or its POST body, set to the value found, such as a cursor."`
	Step       int    `yaml:"step" doc:"With param: add this to the parameter's number instead, for as long as the source finds anything."`
}

// A Field is the rule for one value of a row.
type Field struct {
	Name   string `yaml:"-"`
	Source `yaml:",inline"`
	Or     []Source `yaml:"or" doc:"Sources to try in turn when the first finds nothing."`

	Type     Type    `yaml:"type" doc:"text (default), html, int, number, price, bool, date, datetime or url."`
	Currency *Source `yaml:"currency" doc:"For a price that names no currency: an ISO 4217 code, or a source that gives one."`
	Format   string  `yaml:"format" doc:"For a date or datetime: its exact form, such as %d.%m.%Y."`

	List     bool              `yaml:"list" doc:"Keep every match, as a list."`
	Map      map[string]string `yaml:"map" doc:"Replaces a whole text by another before it is typed. Letter case is ignored."`
	Truncate int               `yaml:"truncate" doc:"Cut text to this many characters."`
	Round    *int              `yaml:"round" doc:"Round to this many decimal places."`
	Clamp    bool              `yaml:"clamp" doc:"Move a number outside min and max to the nearer one, instead of refusing it."`
	Default  *string           `yaml:"default" doc:"The value to write when the page has none."`
	Volatile bool              `yaml:"volatile" doc:"The value changes by itself, as a view count does, so it is left out of comparisons."`

	Checks    `yaml:",inline"`
	Optional  bool   `yaml:"optional" doc:"A missing value is null and a warning, instead of rejecting the row."`
	OnInvalid string `yaml:"on_invalid" enum:"reject,warn" doc:"What an invalid value of an optional field does: reject the row (default), or warn and write null."`
}

// Checks bound a field's cleaned value. The gate applies them. A bound is a
// decimal number or, for a date or datetime, an ISO date; "" means none.
type Checks struct {
	Min         string   `yaml:"min" doc:"The least value allowed."`
	Max         string   `yaml:"max" doc:"The greatest value allowed."`
	GT          string   `yaml:"gt" doc:"The value must be greater than this."`
	LT          string   `yaml:"lt" doc:"The value must be less than this."`
	MinLength   int      `yaml:"min_length" doc:"The fewest characters, or items of a list."`
	MaxLength   int      `yaml:"max_length" doc:"The most characters, or items of a list."`
	Pattern     string   `yaml:"pattern" doc:"A regular expression that the value must match."`
	OneOf       []string `yaml:"one_of" doc:"The only values allowed."`
	MinCoverage float64  `yaml:"min_coverage" doc:"Halt when less than this share of rows, 0 to 1, has the field."`
}

// A Type says how a field's text is read and written.
type Type string

// The built-in types. The zero Type is Text.
const (
	Text     Type = "text"
	HTML     Type = "html"
	Int      Type = "int"
	Number   Type = "number"
	Price    Type = "price"
	Bool     Type = "bool"
	Date     Type = "date"
	DateTime Type = "datetime"
	URL      Type = "url"
)
