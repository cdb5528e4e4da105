package gate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
)

const (
	site    = "https://garden.example"
	perPage = 24

	// catalogues is how many sets of plants there are; all else varies with each seed.
	catalogues = 7
)

// A plant is what the simulated nursery sells, and the truth about one row.
type plant struct {
	id           int
	code, name   string
	cents        int // 0: no price
	oldCents     int // 0: not on sale
	soldOut      bool
	grower, soil string
	stars, notes string // "" if it has none
	badge        string
	visits       int
}

// A format is one way to publish the same catalogue.
type format int

const (
	productPages format = iota // listings link to a page for each plant
	listingRows                // the listings have the rows
	jsonAPI
	detailPages // a listing's rows are completed by their pages
)

func (f format) String() string { return [...]string{"pages", "listing", "json", "detail"}[f] }

// A reply is a page, which a scenario may alter before it is served.
type reply struct {
	body      string
	status    int // 0: no answer
	age       time.Duration
	landsAt   string // after a redirect
	loggedOut bool
	control   bool
	plant     *plant // nil on a listing
	listing   int
}

type shop struct {
	rng        *rand.Rand
	format     format
	plants     []*plant
	structured bool
	restless   bool // it shows a count of visits
	noRepeats  bool // its requests may not be sent twice
	rules      []extract.Kind

	card    func(p *plant, html string) string // alters each plant's markup, once changed
	page    func(r *reply)                     // alters each reply, once changed
	trigger func() bool                        // says when the change comes
	changed bool

	served, servedAfter int
	tonight             map[string]int  // how often each URL was served
	before              map[string]bool // the URLs served before the change
}

var (
	growers = []string{"Ashgrove", "Bellweather Farm", "Cobb & Daughter", "De Vries", "Eastmoor", "Foxhollow", "Glenridding"}
	soils   = []string{"Clay", "Loam", "Chalk", "Sand", "Peat"}
	looks   = strings.Fields("alpine climbing creeping dwarf fragrant giant golden hardy scarlet silver trailing variegated weeping winter")
	genera  = strings.Fields("aster clematis dahlia fern hebe hosta iris jasmine lavender maple peony rose sage thyme")
)

func pick(rng *rand.Rand, from []string) string { return from[rng.IntN(len(from))] }

func newShop(seed uint64, f format, size int) *shop {
	s := &shop{rng: rand.New(rand.NewPCG(seed%catalogues, 1)), format: f, rules: rulesFor(f), before: map[string]bool{}}
	for id := range size {
		s.plants = append(s.plants, s.grow(id))
	}
	s.rng = rand.New(rand.NewPCG(seed, 2))
	return s
}

func (s *shop) grow(id int) *plant {
	rng := s.rng
	p := &plant{
		id: id, code: fmt.Sprintf("GN%d-%04d", 10+rng.IntN(90), id), soldOut: rng.Float64() < 0.12,
		name:   fmt.Sprintf("%s %s %s, %d cm", pick(rng, looks), pick(rng, looks), pick(rng, genera), 5+rng.IntN(300)),
		cents:  150 + int(math.Exp(7.5+1.2*rng.NormFloat64())),
		grower: pick(rng, growers), soil: pick(rng, soils),
	}
	if rng.Float64() < 0.55 {
		p.stars = fmt.Sprintf("%d.%d", 1+rng.IntN(4), 1+rng.IntN(9))
	}
	if rng.Float64() < 0.94 {
		for range 6 + rng.IntN(14) {
			p.notes += pick(rng, looks) + " " + pick(rng, genera) + " "
		}
		p.notes += "here."
	}
	if rng.Float64() < 0.04 {
		p.badge = "Award winner"
	}
	return p
}

func amount(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *plant) url() string { return fmt.Sprintf("%s/plants/%d", site, p.id) }

func listingURL(n int) string { return fmt.Sprintf("%s/all?p=%d", site, n) }

func (p *plant) priceTag() string {
	switch {
	case p.cents == 0:
		return ""
	case p.oldCents > 0:
		return `<s class="rrp">£` + amount(p.oldCents) + `</s><b class="cost cost--sale">£` + amount(p.cents) + `</b>`
	}
	return `<b class="cost">£` + amount(p.cents) + `</b>`
}

func (p *plant) html() string {
	stock := `<i class="supply yes">In stock</i>`
	if p.soldOut {
		stock = `<i class="supply no">Sold out</i>`
	}
	return fmt.Sprintf(`<section class="plant"><header><h2>%s</h2></header><code>%s</code><p class="offer-box">%s</p><p>%s</p>`+
		`<dl><dt>Grower</dt><dd>%s</dd><dt>Soil</dt><dd>%s</dd></dl><p><span class="seen">%d</span></p>%s%s%s<a class="more" href="%s"></a></section>`,
		p.name, p.code, p.priceTag(), stock, p.grower, p.soil, p.visits, when(p.stars != "", `<p><meter value="`+p.stars+`"></meter></p>`),
		when(p.notes != "", `<div><p class="notes">`+p.notes+`</p></div>`), when(p.badge != "", `<p><mark>`+p.badge+`</mark></p>`), p.url())
}

func (p *plant) json() string {
	return fmt.Sprintf(`{"code":%q,"name":%q,"in_stock":%t,"grower":%q,"seen":%d%s%s%s%s}`, p.code, p.name, !p.soldOut, p.grower, p.visits,
		when(p.cents > 0, `,"cost":`+amount(p.cents)), when(p.stars != "", `,"stars":`+p.stars),
		when(p.notes != "", `,"notes":"`+p.notes+`"`), when(p.badge != "", `,"badge":"`+p.badge+`"`))
}

func (s *shop) show(p *plant) string {
	if s.restless {
		p.visits += 1 + s.rng.IntN(40)
	}
	markup := p.html()
	if s.format == jsonAPI {
		markup = p.json()
	}
	if s.changed && s.card != nil {
		return s.card(p, markup)
	}
	return markup
}

func (s *shop) serve(url string, control bool) *reply {
	s.changed = s.changed || s.trigger != nil && s.trigger()
	if s.served++; s.changed {
		s.servedAfter++
	} else {
		s.before[url] = true
	}
	s.tonight[url]++
	r := &reply{status: http.StatusOK, control: control}
	n, _ := strconv.Atoi(url[strings.LastIndexAny(url, "/=")+1:])
	if strings.Contains(url, "?p=") {
		r.listing, r.body = n, s.listing(n)
	} else if i := slices.IndexFunc(s.plants, func(p *plant) bool { return p.id == n }); i < 0 {
		r.status = http.StatusNotFound
	} else {
		r.plant, r.body = s.plants[i], s.frame(s.plants[i], s.show(s.plants[i]))
	}
	if s.changed && s.page != nil {
		s.page(r)
	}
	return r
}

func (s *shop) frame(p *plant, markup string) string {
	page := "<title>Nursery</title><main>" + markup + "</main>"
	if s.structured {
		page += fmt.Sprintf(`<script type="application/ld+json">{"@type":"Product","name":%q,"offers":{"price":"%s"}}</script>`, p.name, amount(p.cents))
	}
	return page
}

func (s *shop) listing(n int) string {
	var items []string
	for _, p := range s.plants[min((n-1)*perPage, len(s.plants)):min(n*perPage, len(s.plants))] {
		if s.format == productPages {
			items = append(items, `<li><a class="more" href="`+p.url()+`"></a></li>`)
		} else {
			items = append(items, s.show(p))
		}
	}
	hasNext := n*perPage < len(s.plants)
	if s.format == jsonAPI {
		return `{"plants":[` + strings.Join(items, ",") + `]` + when(hasNext, `,"next":"`+listingURL(n+1)+`"`) + `}`
	}
	return "<title>Nursery</title><main>" + strings.Join(items, "") + "</main><nav>" + when(hasNext, `<a rel="next" href="`+listingURL(n+1)+`">On</a>`) + "</nav>"
}

func rulesFor(f format) []extract.Kind {
	from := func(css, json string) extract.Source {
		if f == jsonAPI {
			return extract.Source{JSON: json}
		}
		css, attr, _ := strings.Cut(css, "@")
		return extract.Source{CSS: css, Attr: attr}
	}
	fields := []extract.Field{
		{Name: "code", Source: from("code", "code")},
		{Name: "name", Source: from("h2", "name")},
		{Name: "price", Source: from(".cost", "cost"), Type: extract.Price, Checks: extract.Checks{GT: "0"}},
		{Name: "in_stock", Source: from(".supply", "in_stock"), Type: extract.Bool},
		{Name: "grower", Source: from("dl > :nth-child(2)", "grower")},
		{Name: "seen", Source: from(".seen", "seen"), Type: extract.Int},
		{Name: "stars", Source: from("meter@value", "stars"), Type: extract.Number, Optional: true},
		{Name: "notes", Source: from(".notes", "notes"), Optional: true},
		{Name: "badge", Source: from("mark", "badge"), Optional: true},
	}
	key := []string{"code"}
	list := extract.Kind{Name: "list", Follow: []extract.Link{{Source: from("a[rel=next]", "next"), To: "list"}}}
	more := extract.Link{Source: extract.Source{CSS: "a.more"}, To: "plant"}
	switch f {
	case productPages:
		list.Follow = append(list.Follow, more)
		return []extract.Kind{list, {Name: "plant", Fields: fields, Key: key}}
	case detailPages:
		list.Each, list.Fields, list.Key, list.Detail = new(from(".plant", "")), fields[:3:3], key, &more
		return []extract.Kind{list, {Name: "plant", Fields: fields[3:]}}
	}
	list.Each, list.Fields, list.Key = new(from(".plant", "plants")), fields, key
	return []extract.Kind{list}
}

// field returns a field's rule, to edit it.
func (s *shop) field(name string) *extract.Field {
	for _, kind := range s.rules {
		if i := slices.IndexFunc(kind.Fields, func(f extract.Field) bool { return f.Name == name }); i >= 0 {
			return &kind.Fields[i]
		}
	}
	panic("no field " + name)
}

// isRight compares a row with the truth as it was when its page was served.
func (p *plant) isRight(table *extract.Table, row *extract.Row) bool {
	want := map[string]string{
		"code": p.code, "name": p.name, "price": amount(p.cents), "in_stock": strconv.FormatBool(!p.soldOut),
		"grower": p.grower, "stars": p.stars, "notes": p.notes, "badge": p.badge, "rrp": when(p.oldCents > 0, amount(p.oldCents)),
	}
	for i := range table.Columns {
		value := &row.Values[i]
		if text, known := want[table.Columns[i].Name]; known && (!value.Same(&extract.Value{Text: text, Currency: value.Currency}) || value.Currency != "" && value.Currency != "GBP") {
			return false
		}
	}
	return true
}
