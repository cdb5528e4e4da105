package gate_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/gate"
)

// A timing says when a scenario's change comes.
type timing int

const (
	midRun    timing = iota // half way through the first run
	overnight               // between two runs
	atTheEnd                // three pages before the end of the first run
	always                  // before the first run, of two
)

func (t timing) String() string {
	return [...]string{"mid-run", "overnight", "at the end", "always"}[t]
}

type scenario struct {
	name    string
	formats []format // default: productPages
	timings []timing // default: midRun and overnight
	size    int      // default: 600

	setUp func(*shop)
	event func(*shop) // what happens to the plants when the change comes
	card  func(*plant, string) string
	page  func(*shop, *reply)

	reason gate.Reason // "" if the run must finish
	blames string
}

var (
	allFormats  = []format{productPages, listingRows, jsonAPI, detailPages}
	htmlFormats = []format{productPages, listingRows, detailPages}
	anyTime     = []timing{midRun, overnight, atTheEnd}
)

// swap replaces text in each plant's markup, in pairs of old and new.
func swap(pairs ...string) func(*plant, string) string {
	replacer := strings.NewReplacer(pairs...)
	return func(_ *plant, markup string) string { return replacer.Replace(markup) }
}

func only(applies func(*plant) bool, card func(*plant, string) string) func(*plant, string) string {
	return func(p *plant, markup string) string {
		if applies(p) {
			return card(p, markup)
		}
		return markup
	}
}

// priced replaces the price tag; format takes the true amount and one that is scaled.
func priced(format string, scale float64) func(*plant, string) string {
	return func(p *plant, markup string) string {
		return strings.Replace(markup, p.priceTag(), fmt.Sprintf(format, amount(p.cents), amount(int(scale*float64(p.cents)))), 1)
	}
}

// showing publishes a plant other than it is.
func showing(alter func(*plant)) func(*plant, string) string {
	return func(p *plant, markup string) string {
		shown := *p
		if alter(&shown); markup[0] == '{' {
			return shown.json()
		}
		return shown.html()
	}
}

func section(from, to int, alter func(*plant)) func(*shop) {
	return func(s *shop) {
		for _, p := range s.plants[min(from, len(s.plants)):min(to, len(s.plants))] {
			alter(p)
		}
	}
}

func everyPlant(alter func(*plant)) func(*shop) { return section(0, 1<<30, alter) }

func replaceInPages(old, with string) func(*shop, *reply) {
	return func(_ *shop, r *reply) { r.body = strings.ReplaceAll(r.body, old, with) }
}

func answer(status int, body string) func(*shop, *reply) {
	return func(_ *shop, r *reply) { r.status, r.body = status, body }
}

// cached serves the pages that were fetched before as they were then.
func cached(s *shop, r *reply) {
	if r.plant != nil && s.before[r.plant.url()] {
		r.body, r.age = s.frame(r.plant, r.plant.html()), time.Hour
	}
}

// turnOver replaces every plant, as a night does the items of a news site.
func turnOver(s *shop) {
	for i := range s.plants {
		s.plants[i] = s.grow(1000 + i)
	}
}

func sellOut(p *plant)           { p.soldOut, p.cents = true, 0 }
func putOnSale(p *plant)         { p.oldCents, p.cents = p.cents, p.cents*3/4 }
func withStructuredData(s *shop) { s.structured = true }
func countingVisits(s *shop)     { s.restless = true }
func withoutRepeats(s *shop)     { s.noRepeats = true }
func inSection(p *plant) bool    { return p.id >= 250 && p.id < 400 }
func everyThird(p *plant) bool   { return p.id%3 == 0 }

var (
	priceRenamed    = swap(`"cost"`, `"amount"`)
	notesRenamed    = swap(`"notes"`, `"care"`)
	restyled        = swap(`<b class="cost">`, `<b class="cost tw-bold">`, `"offer-box"`, `"buy v2"`, `<header>`, `<header class="top">`, `"seen"`, `"seen dim"`, `<dt>Grower`, `<dt>Grown by`)
	instalmentFirst = priced(`<b class="cost split">£%[2]s</b><b class="cost">£%[1]s</b>`, 0.25)
	specsSwapped    = func(_ *plant, markup string) string {
		return regexp.MustCompile(`(<dt>Grower.*?</dd>)(<dt>Soil.*?</dd>)`).ReplaceAllString(markup, "$2$1")
	}
	layout = gate.ReasonLayout
)

// changes break a rule. No wrong row may be written, and the run must halt.
var changes = []scenario{
	{name: "a required field is renamed", formats: allFormats, card: priceRenamed, reason: layout, blames: "price"},
	{name: "an optional field is renamed", formats: allFormats, card: notesRenamed, reason: layout, blames: "notes"},
	{name: "a field is renamed on the last pages", timings: []timing{atTheEnd}, card: notesRenamed, reason: layout, blames: "notes"},
	{name: "a sparse field is renamed", formats: allFormats, card: swap("meter", "progress", `"stars"`, `"score"`), reason: layout, blames: "stars"},
	{name: "a rare field is renamed", card: swap("mark>", "em>"), reason: layout, blames: "badge"},
	{name: "a required field is renamed on a third of the pages", formats: allFormats, card: only(everyThird, priceRenamed), reason: layout, blames: "price"},
	{name: "an optional field is renamed on a third of the pages", card: only(everyThird, notesRenamed), reason: layout, blames: "notes"},
	{name: "an instalment comes first on a sixth of the pages", timings: []timing{midRun}, card: only(func(p *plant) bool { return p.id%6 == 0 }, instalmentFirst), reason: layout, blames: "price"},
	{name: "one section loses a field", formats: allFormats, timings: []timing{overnight}, card: only(inSection, notesRenamed), reason: layout, blames: "notes"},
	{name: "one section's positional rule slides", timings: []timing{overnight}, card: only(inSection, specsSwapped), reason: layout, blames: "grower"},
	{name: "the price asks for a login", card: priced(`<b class="cost">Members only%.0s%.0s</b>`, 1), reason: layout, blames: "price"},
	{name: "an old price, struck by its class, comes first", formats: htmlFormats, card: priced(`<b class="cost faded">£%[2]s</b><b class="cost">£%[1]s</b>`, 1.25), reason: layout, blames: "price"},
	{name: "an instalment comes first", timings: anyTime, card: instalmentFirst, reason: layout, blames: "price"},
	{name: "an instalment takes the price's element", card: priced(`<b class="cost">£%[2]s a month</b><u>£%[1]s</u>`, 0.25), reason: layout, blames: "price"},
	{name: "a hidden net price comes first", card: priced(`<b class="cost" hidden>£%[2]s</b><b class="cost">£%[1]s</b>`, 0.8), reason: layout, blames: "price"},
	{name: "a sale leaves the old price in the old element", event: everyPlant(putOnSale), card: swap(`<s class="rrp">`, `<b class="cost was">`, "</s>", "</b>", "cost cost--sale", "deal"), reason: layout, blames: "price"},
	{name: "a related product comes first", timings: anyTime, card: func(p *plant, markup string) string {
		return fmt.Sprintf(`<aside><h2>Goes with fern no. %d</h2></aside>`, p.id*7) + markup
	}, reason: layout, blames: "name"},
	{name: "a positional rule slides to another label", formats: htmlFormats, card: specsSwapped, reason: layout, blames: "grower"},
	{name: "a positional rule slides, with no label to show it", timings: []timing{midRun}, card: showing(func(p *plant) { p.grower, p.soil = p.soil, p.grower }), reason: layout, blames: "grower"},
	{name: "a value goes constant", formats: allFormats, card: showing(func(p *plant) { p.name = "Loading your plant" }), reason: layout, blames: "name"},
	{name: "a price goes constant", card: showing(func(p *plant) { p.cents = 1999 }), reason: layout, blames: "price"},
	{name: "everything reads as sold out", timings: []timing{midRun}, card: showing(func(p *plant) { p.soldOut = true }), reason: layout, blames: "in_stock"},
	{name: "a hidden stock line comes first", timings: []timing{midRun}, card: swap(`<i class="supply`, `<i class="supply" hidden>In stock</i><i class="supply`), reason: layout, blames: "in_stock"},
	{name: "a text is cut short", formats: allFormats, card: showing(func(p *plant) { p.notes = p.notes[:min(len(p.notes), 50)] }), reason: layout, blames: "notes"},
	{name: "a title is cut short with an ellipsis", card: showing(func(p *plant) { p.name = p.name[:18] + "…" }), reason: layout, blames: "name"},
	{name: "a title takes in a banner", timings: []timing{midRun}, card: swap("</h2>", " <small>New! Free delivery</small></h2>"), reason: layout, blames: "name"},
	{name: "a title takes in a badge overnight", timings: []timing{overnight}, card: swap("<h2>", "<h2><small>New</small> "), reason: layout, blames: "name"},
	{name: "a text is cut short before a link", card: showing(func(p *plant) { p.notes = when(p.notes != "", p.notes[:min(len(p.notes), 50)]+"… See all") }), reason: layout, blames: "notes"},
	{name: "another item's stock line comes first", card: swap("<header>", `<aside>Today: <i class="supply">In stock</i></aside><header>`), reason: layout, blames: "in_stock"},
	{name: "ratings are out of 1", card: showing(func(p *plant) {
		if stars, err := strconv.ParseFloat(p.stars, 64); err == nil {
			p.stars = fmt.Sprintf("%.2f", stars/5)
		}
	}), reason: layout, blames: "stars"},
	{name: "a delivery fee takes the price's element", timings: []timing{midRun}, card: showing(func(p *plant) { p.cents = 195 + 100*(p.id%3) }), reason: layout, blames: "price"},
	{name: "a list price takes the price's element", card: priced(`<em>Prix conseillé</em><b class="cost">£%[2]s</b><u>£%[1]s</u>`, 1.25), reason: layout, blames: "price"},
	{name: "a price without tax takes the price's element", card: priced(`<u>£%[1]s</u><em>Net</em><b class="cost">£%[2]s</b>`, 0.8), reason: layout, blames: "price"},
	{name: "everything reads as in stock", timings: []timing{midRun}, setUp: everyPlant(func(p *plant) { p.soldOut = p.id%3 == 0 }), card: showing(func(p *plant) { p.soldOut = false }), reason: layout, blames: "in_stock"},
	{name: "prices are in pence", formats: allFormats, card: showing(func(p *plant) { p.cents *= 100 }), reason: layout, blames: "price"},
	{name: "all plants are replaced, and the growers become ids", formats: allFormats, timings: []timing{overnight}, event: turnOver,
		card: showing(func(p *plant) { p.grower = strconv.Itoa(len(p.grower)) }), reason: layout, blames: "grower"},
	{name: "all plants are replaced, and the price goes constant", timings: []timing{overnight}, event: turnOver,
		card: showing(func(p *plant) { p.cents = 1999 }), reason: layout, blames: "price"},
	{name: "a text becomes a JSON object", formats: []format{jsonAPI}, card: func(p *plant, markup string) string {
		return strings.Replace(markup, strconv.Quote(p.grower), fmt.Sprintf(`{"name":%q}`, p.grower), 1)
	}, reason: layout, blames: "grower"},
	{name: "a sale leaves the old price first, under a German class", event: everyPlant(putOnSale), card: swap(`<s class="rrp">`, `<b class="cost statt">`, "</s>", "</b>"), reason: layout, blames: "price"},
	{name: "the pence move out of the price's element", card: func(p *plant, markup string) string {
		return strings.Replace(markup, p.priceTag(), fmt.Sprintf(`<b class="cost">£%d</b><small>%02d</small>`, p.cents/100, p.cents%100), 1)
	}, reason: layout, blames: "price"},
	{name: "the currency changes", card: priced(`<b class="cost">€%[2]s</b>`, 1.17), reason: layout, blames: "price"},
	{name: "a template is served unfilled", card: showing(func(p *plant) { p.grower = "{{ plant.grower }}" }), reason: layout, blames: "grower"},
	{name: "two fields trade places", formats: []format{productPages, jsonAPI}, card: showing(func(p *plant) { p.name, p.grower = p.grower, p.name }), reason: layout, blames: "name"},
	{name: "ratings are out of 100", card: showing(func(p *plant) { p.stars = strings.ReplaceAll(p.stars, ".", "") }), reason: layout, blames: "stars"},
	{name: "a default hides a renamed field", setUp: func(s *shop) { s.field("grower").Default = new("Unknown") }, card: swap("dl>", "ul>"), reason: layout, blames: "grower"},
	{name: "the price contradicts structured data", timings: anyTime, setUp: withStructuredData, card: priced(`<b class="cost">£%[2]s</b>`, 1.2), reason: layout, blames: "price"},
	{name: "one section contradicts structured data", timings: []timing{always}, setUp: withStructuredData, card: only(inSection, priced(`<b class="cost">£%[2]s</b>`, 1.2)), reason: layout, blames: "price"},
	{name: "a cache hides a contradiction", timings: []timing{midRun}, setUp: withStructuredData, card: priced(`<b class="cost">£%[2]s</b>`, 1.2), page: cached, reason: layout, blames: "price"},
	{name: "a cache hides a renamed field", timings: []timing{midRun}, card: notesRenamed, page: cached, reason: layout, blames: "notes"},
	{name: "a field is renamed where no request may be repeated", formats: []format{productPages, jsonAPI}, setUp: withoutRepeats, card: notesRenamed, reason: layout, blames: "notes"},
	{name: "a field is renamed on a site of three pages", size: 3, timings: []timing{overnight}, card: swap("<dd>", "<dd></dd><dd>"), reason: layout, blames: "grower"},
	{name: "prices are in pence on a site of three pages", size: 3, timings: []timing{overnight}, card: showing(func(p *plant) { p.cents *= 100 }), reason: layout, blames: "price"},
	{name: "the each element is renamed", formats: []format{listingRows, detailPages}, card: swap(`class="plant"`, `class="tile"`), reason: layout, blames: gate.EachRule},
	{name: "the detail link is renamed", formats: []format{detailPages}, card: swap(`"more"`, `"open"`), reason: layout, blames: gate.DetailRule},
	{name: "the item links are renamed", page: replaceInPages(`<li><a class="more"`, `<li><a class="open"`), reason: layout, blames: gate.FollowRule(1)},
	{name: "most items now load by script", timings: []timing{midRun}, page: func(_ *shop, r *reply) {
		r.body = strings.Replace(r.body, `<li><a class="more"`, `<li><a class="lazy"`, 16)
	}, reason: layout, blames: gate.FollowRule(1)},
	{name: "the next link is renamed", formats: allFormats, page: replaceInPages(`"next"`, `"onward"`), reason: layout, blames: gate.FollowRule(0)},
	{name: "the catalogue shrinks to a third", timings: []timing{overnight}, event: func(s *shop) { s.plants = s.plants[:200] }, reason: gate.ReasonIncomplete},
	{name: "the site refuses", formats: allFormats, page: answer(http.StatusForbidden, ""), reason: gate.ReasonBlocked},
	{name: "a challenge comes with status 200", page: answer(http.StatusOK, "<title>One moment</title>Confirm that you are a human."), reason: gate.ReasonBlocked},
	{name: "an unknown wall comes with status 200", timings: []timing{midRun}, page: func(s *shop, r *reply) {
		r.body = fmt.Sprintf("<title>Hetkinen</title><p>Viite %d</p>", s.rng.Uint64())
	}, reason: gate.ReasonBlocked},
	{name: "a login form comes with status 200", timings: []timing{midRun}, page: answer(http.StatusOK, `<title>Welcome</title><form><input type="password"></form>`), reason: gate.ReasonLogin},
	{name: "the login ends", page: func(_ *shop, r *reply) { r.loggedOut = true }, reason: gate.ReasonLogin},
	{name: "the site goes down", formats: allFormats, page: answer(0, ""), reason: gate.ReasonDown},
}

// oddities are normal life. Every run must finish, with every row right.
var oddities = []scenario{
	{name: "nothing happens", formats: allFormats, timings: []timing{always}},
	{name: "a section is sold out and has no prices", formats: allFormats, timings: []timing{always, overnight}, event: section(240, 400, sellOut)},
	{name: "the first section is sold out", timings: []timing{always, overnight}, event: section(0, 60, sellOut)},
	{name: "the last section is sold out", timings: []timing{always, overnight}, event: section(540, 600, sellOut)},
	{name: "a section has no prices, and no reason", timings: []timing{always}, event: section(240, 400, func(p *plant) { p.cents = 0 })},
	{name: "a category lacks two fields", formats: allFormats, timings: []timing{always}, event: section(200, 340, func(p *plant) { p.notes, p.stars = "", "" })},
	{name: "a category has one price and one grower", formats: allFormats, timings: []timing{always}, event: section(280, 400, func(p *plant) { p.cents, p.grower = 499, "Eastmoor" })},
	{name: "a category is a hundred times dearer", timings: []timing{always}, event: section(300, 380, func(p *plant) { p.cents *= 100 })},
	{name: "the catalogue is sorted by price", formats: allFormats, timings: []timing{always}, event: func(s *shop) {
		slices.SortFunc(s.plants, func(a, b *plant) int { return a.cents - b.cents })
	}},
	{name: "the catalogue is sorted by rating, unrated last", timings: []timing{always}, event: func(s *shop) {
		slices.SortStableFunc(s.plants, func(a, b *plant) int { return strings.Compare(b.stars, a.stars) })
	}},
	{name: "all prices rise", formats: allFormats, event: everyPlant(func(p *plant) { p.cents += p.cents / 10 })},
	{name: "a sale begins, in its own markup", formats: htmlFormats, timings: anyTime, event: everyPlant(putOnSale)},
	{name: "a sale begins, under a name in another language", event: everyPlant(func(p *plant) { p.cents -= p.cents / 5 }), card: swap(`<b class="cost">`, `<em>Soldes</em><b class="cost rouge">`)},
	{name: "a sale ends, and the old prices go with it", setUp: func(s *shop) {
		everyPlant(putOnSale)(s)
		s.rules[1].Fields = append(s.rules[1].Fields, extract.Field{Name: "rrp", Source: extract.Source{CSS: "s"}, Type: extract.Price, Optional: true})
	}, event: everyPlant(func(p *plant) { p.cents, p.oldCents = p.oldCents, 0 })},
	{name: "the site is restyled", formats: htmlFormats, timings: anyTime, card: restyled},
	{name: "the site is restyled and some prices move", card: restyled, event: everyPlant(func(p *plant) { p.cents += 50 * (p.id % 10 / 9) })},
	{name: "a counter changes on every visit", formats: allFormats, timings: []timing{always}, setUp: countingVisits},
	{name: "a restless counter is restyled", setUp: countingVisits, card: restyled},
	{name: "a badge comes and goes from visit to visit", timings: []timing{always}, page: func(s *shop, r *reply) {
		if r.plant != nil {
			r.plant.badge = when(s.rng.IntN(2) == 0, "In demand")
			r.body = r.plant.html()
		}
	}},
	{name: "a badge moves to other plants", timings: []timing{overnight}, setUp: everyPlant(func(p *plant) { p.badge = when(p.id%4 == 0, "Pick of the day") }),
		event: everyPlant(func(p *plant) { p.badge = when(p.id%4 == 1, "Pick of the day") })},
	{name: "plants sell out between two fetches", timings: []timing{always}, size: 300, event: section(100, 160, sellOut), page: func(s *shop, r *reply) {
		if r.plant != nil && r.plant.id%8 == 0 && s.tonight[r.plant.url()] > 1 {
			sellOut(r.plant)
			r.body = r.plant.html()
		}
	}},
	{name: "stock changes overnight", formats: allFormats, timings: []timing{overnight}, event: func(s *shop) {
		everyPlant(func(p *plant) { p.soldOut = s.rng.IntN(2) == 0 })(s)
	}},
	{name: "links are dead here and there, and in a block", timings: []timing{always, overnight}, page: func(_ *shop, r *reply) {
		if r.plant != nil && (r.plant.id%10 == 3 || r.plant.id/50 == 6) {
			r.status = http.StatusNotFound
		}
	}},
	{name: "withdrawn plants say so with status 200", timings: []timing{always}, page: func(_ *shop, r *reply) {
		if r.plant != nil && r.plant.id/40 == 8 {
			r.body = "<title>Nursery</title>We no longer grow this."
		}
	}},
	{name: "one section is for members only", timings: []timing{always, overnight}, page: func(_ *shop, r *reply) {
		if r.plant != nil && r.plant.id/60 == 5 {
			r.status = http.StatusForbidden
		}
	}},
	{name: "the server fails now and then", page: func(s *shop, r *reply) {
		if r.plant != nil && s.rng.IntN(20) == 0 {
			r.status = http.StatusBadGateway
		}
	}},
	{name: "each link works only once", timings: []timing{midRun}, page: func(_ *shop, r *reply) {
		if r.plant != nil && r.control {
			r.body = "<title>Nursery</title>This link has expired."
		}
	}},
	{name: "all of yesterday's plants are replaced", formats: allFormats, timings: []timing{overnight}, event: turnOver},
	{name: "all plants are replaced, and a category has one price", formats: allFormats, timings: []timing{overnight}, event: func(s *shop) {
		turnOver(s)
		section(280, 400, func(p *plant) { p.cents = 499 })(s)
	}},
	{name: "all plants are replaced, and one lot comes first", formats: allFormats, timings: []timing{overnight}, event: func(s *shop) {
		turnOver(s)
		section(0, 50, func(p *plant) { p.name, p.cents = "Mixed bulbs", 499 })(s)
	}},
	{name: "all plants are replaced, and the old links lead to the front page", timings: []timing{overnight}, event: turnOver, page: func(s *shop, r *reply) {
		if r.status == http.StatusNotFound {
			r.plant = s.plants[0]
			r.status, r.landsAt, r.body = http.StatusOK, site+"/", restyled(r.plant, r.plant.html())
		}
	}},
	{name: "a sale begins, with German words", event: everyPlant(func(p *plant) { p.cents -= p.cents / 5 }), card: priced(`<span class="aktion"><b class="cost">jetzt nur £%[1]s</b></span>`, 1)},
	{name: "a section sells out, by a text field of another name", timings: []timing{overnight}, event: section(240, 400, sellOut), card: swap("Sold out", "Ausverkauft"),
		setUp: func(s *shop) {
			*s.field("in_stock") = extract.Field{Name: "lager", Source: extract.Source{CSS: ".supply"}}
		}},
	{name: "the listings are shuffled", formats: allFormats, timings: []timing{overnight}, event: func(s *shop) {
		s.rng.Shuffle(len(s.plants), func(i, j int) { s.plants[i], s.plants[j] = s.plants[j], s.plants[i] })
	}},
	{name: "a category lacks a field, behind a cache", timings: []timing{always}, event: section(200, 340, func(p *plant) { p.notes = "" }), page: func(_ *shop, r *reply) { r.age = time.Hour }},
	{name: "a category lacks a field, and no request may be repeated", formats: []format{productPages, jsonAPI}, timings: []timing{always}, setUp: withoutRepeats, event: section(200, 340, func(p *plant) { p.notes = "" })},
	{name: "a restyling where no request may be repeated", setUp: withoutRepeats, card: restyled},
	{name: "each page has ids of its own", timings: []timing{always, midRun}, card: func(p *plant, markup string) string {
		return strings.ReplaceAll(markup, `class="`, `id="`+strings.Fields(p.name)[1]+strings.Fields(p.name)[2]+`" class="`)
	}},
	{name: "a sticky bar repeats the price", card: func(p *plant, markup string) string { return markup + "<footer>" + p.priceTag() + "</footer>" }},
	{name: "the notes move into a hidden tab", card: swap("<div>", "<div hidden>")},
	{name: "the structured data is removed", setUp: withStructuredData, event: func(s *shop) { s.structured = false }},
	{name: "half of the pages try a new style", card: only(func(p *plant) bool { return p.id%2 == 0 }, restyled)},
	{name: "a fallback takes over", setUp: func(s *shop) { s.field("price").Or = []extract.Source{{CSS: ".amount"}} }, card: priceRenamed},
	{name: "one plant of three loses its notes and changes its price", size: 3, timings: []timing{overnight},
		setUp: everyPlant(func(p *plant) { p.notes = "Easy." }), event: section(0, 1, func(p *plant) { p.notes, p.cents = "", p.cents+100 })},
	{name: "one plant of three sells out", size: 3, timings: []timing{overnight}, event: section(1, 2, sellOut)},
}
