package crawler

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gatecrawl/gatecrawl/crawler/fetch"
	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/extract/clean"
)

// A Role says what a visit makes of its reply. The numbers are stored.
type Role uint8

// The roles.
const (
	RolePage    Role = iota // apply the rules of the task's kind
	RoleSitemap             // list its pages and sitemaps
	RoleRaw                 // only fetch it, as for robots.txt
)

// A Parse says how much of a page is parsed.
type Parse uint8

// The ways to parse.
const (
	ParsePruned  Parse = iota // only what the rules can reach
	ParseChecked              // both ways, to see that they agree
	ParseFull
)

// A Task is one request and what to do with its reply. It is plain data, and
// holds no secret.
type Task struct {
	Role    Role
	Kind    string // of the page, or of a sitemap's pages
	Request fetch.Request
	Pattern string                   // which of a sitemap's pages to crawl
	Carried map[string]extract.Value // the row that this page completes
	Repeat  bool                     // the request may be sent again as a control, even if it is a POST

	Depth   int  // links followed from a start URL
	Growth  int  // links in a row that each led to a longer URL
	Gateway bool // the only way on to further pages, as a next-page link is

	// The rest is decided for each visit, and is not stored.
	Parse  Parse
	Expect uint64 // if not 0, a pruned parse with any other digest is done again fully
	Keep   bool   // return the reply's body
}

func (t *Task) isGet() bool {
	return t.Request.Body == "" && (t.Request.Method == "" || t.Request.Method == http.MethodGet)
}

// identity is the same for tasks that would give the same result.
func (t *Task) identity() string {
	url, err := clean.CanonicalURL(t.Request.URL)
	if err != nil {
		url = t.Request.URL // its visit will say what is wrong with it
	}
	parts := append(make([]string, 0, 8), t.Kind, url)
	if t.Role == RoleSitemap {
		parts = append(parts, "sitemap", t.Pattern)
	}
	if !t.isGet() {
		parts = append(parts, http.MethodPost, t.Request.Body)
	}
	if len(t.Request.Headers) > 0 {
		for _, name := range slices.Sorted(maps.Keys(t.Request.Headers)) {
			parts = append(parts, name, t.Request.Headers[name])
		}
	}
	if len(t.Carried) > 0 {
		// Rows that share a detail page each need it.
		for _, name := range slices.Sorted(maps.Keys(t.Carried)) {
			if v := t.Carried[name]; !v.Volatile {
				parts = append(append(parts, name, v.Text, v.Currency), v.Items...)
			}
		}
	}
	return strings.Join(parts, "\x00")
}

// taskExtras is the stored form of what few tasks have.
type taskExtras struct {
	Method  string                   `json:"method,omitempty"`
	Body    string                   `json:"body,omitempty"`
	Headers map[string]string        `json:"headers,omitempty"`
	Pattern string                   `json:"pattern,omitempty"`
	Carried map[string]extract.Value `json:"carried,omitempty"`
	Repeat  bool                     `json:"repeat,omitempty"`
}

const (
	roleBits    = 0x0f
	gatewayFlag = 0x10
)

// encode gives the stored form: a byte of role and flags, depth and growth as
// varints, kind and URL each ended by a NUL, then any extras as JSON.
func (t *Task) encode() []byte {
	data := append(make([]byte, 0, len(t.Kind)+len(t.Request.URL)+8), byte(t.Role))
	if t.Gateway {
		data[0] |= gatewayFlag
	}
	data = binary.AppendUvarint(data, uint64(t.Depth))
	data = binary.AppendUvarint(data, uint64(t.Growth))
	data = append(append(data, t.Kind...), 0)
	data = append(append(data, t.Request.URL...), 0)
	if t.isGet() && len(t.Request.Headers)+len(t.Pattern)+len(t.Carried) == 0 {
		return data
	}
	r := &t.Request
	extras, _ := json.Marshal(taskExtras{r.Method, r.Body, r.Headers, t.Pattern, t.Carried, t.Repeat}) // strings and numbers cannot fail
	return append(data, extras...)
}

var errDamagedTask = errors.New("a stored task is damaged; run with --fresh to begin a new pass")

func decodeTask(data []byte) (Task, error) {
	if len(data) == 0 {
		return Task{}, errDamagedTask
	}
	t := Task{Role: Role(data[0] & roleBits), Gateway: data[0]&gatewayFlag != 0}
	data = data[1:]
	for _, number := range []*int{&t.Depth, &t.Growth} {
		value, size := binary.Uvarint(data)
		if size <= 0 {
			return Task{}, errDamagedTask
		}
		*number, data = int(value), data[size:]
	}
	var rest string
	var whole bool
	t.Kind, rest, _ = strings.Cut(string(data), "\x00")
	if t.Request.URL, rest, whole = strings.Cut(rest, "\x00"); !whole {
		return Task{}, errDamagedTask
	}
	if rest == "" {
		return t, nil
	}
	var e taskExtras
	if err := json.Unmarshal([]byte(rest), &e); err != nil {
		return Task{}, errDamagedTask
	}
	t.Request.Method, t.Request.Body, t.Request.Headers = e.Method, e.Body, e.Headers
	t.Pattern, t.Carried, t.Repeat = e.Pattern, e.Carried, e.Repeat
	return t, nil
}
