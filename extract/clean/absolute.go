package clean

import (
	"fmt"
	"strings"
	"time"
)

// An absolute collects the parts of a date that names its day.
type absolute struct {
	civil
	numbers  [3]token // the numbers whose meaning depends on their order
	count    int
	dayFirst bool // a word is in a language that puts the day first
	monthAt  int  // how many of the numbers came before the month's name
}

func readAbsolute(tokens cursor, l *Locale, now time.Time) (Time, error) {
	if t, ok, err := readCompact(tokens, l, now); ok {
		return t, err
	}
	var a absolute
	for len(tokens) > 0 {
		if a.hasOffset && tokens[0].mark == '(' {
			break // JavaScript spells the zone out after its offset
		}
		used := a.take(tokens)
		if used == 0 {
			return Time{}, errUnknownForm
		}
		tokens = tokens[used:]
	}
	if err := a.assign(l); err != nil {
		return Time{}, err
	}
	return a.moment(l, now)
}

// readCompact reads Unix times, and ISO 8601 without separators.
func readCompact(tokens cursor, l *Locale, now time.Time) (t Time, ok bool, err error) {
	first, next := tokens.peek(0), tokens.peek(1)
	if !first.number || first.mark != 0 {
		return Time{}, false, nil
	}
	date, timeOfDay, rest := first.value, 0, tokens[1:]
	switch size := len(first.text); {
	case size == 10 && (len(tokens) == 1 || len(tokens) == 2 && next.joined('.')):
		return Time{Time: time.Unix(int64(first.value), int64(nanoseconds(next.text))).In(now.Location())}, first.text[0] < '4', nil
	case size == 13 && len(tokens) == 1:
		return Time{Time: time.UnixMilli(int64(first.value)).In(now.Location())}, first.text[0] < '4', nil
	case size == 16 && len(tokens) == 1:
		return Time{Time: time.UnixMicro(int64(first.value)).In(now.Location())}, first.text[0] < '4', nil
	case size == 14:
		date, timeOfDay = first.value/1e6, first.value%1e6
	case size == 8 && next.text == "t" && len(tokens.peek(2).text) == 6:
		timeOfDay, rest = tokens[2].value, tokens[3:]
	case size == 5 && first.value/1e4 == 4 && len(tokens) == 1:
		return Time{}, true, unreadable("this looks like a spreadsheet's count of days; format the column as dates before saving it")
	case size != 8:
		return Time{}, false, nil
	}
	c := civil{year: date / 1e4, month: date / 100 % 100, day: date % 100, hasYear: true}
	c.clock = clock{hour: timeOfDay / 1e4, minute: timeOfDay / 100 % 100, second: timeOfDay % 100, hasTime: true, exact: true}
	if len(rest) > 0 && c.read(rest) != len(rest) || c.year < 1900 || c.year > 2199 {
		return Time{}, false, nil
	}
	t, err = c.moment(l, now)
	return t, true, err
}

// take reads the next part of the date, and returns how many tokens it has; 0 if it is none.
func (a *absolute) take(tokens cursor) int {
	if used := a.read(tokens); used > 0 {
		return used
	}
	t, next := tokens[0], tokens.peek(1)
	if !t.number {
		return a.takeWord(t, tokens[1:])
	}
	complete := a.count == 3 || a.count == 2 && a.month != 0
	switch {
	case (next.text == "年" || next.text == "년") && len(t.text) == 4:
		a.year, a.hasYear = t.value, true
	case (next.text == "月" || next.text == "월") && a.month == 0:
		a.month = t.value
	case (next.text == "日" || next.text == "일" || next.text == "号") && a.day == 0:
		a.day = t.value
	case complete && !a.hasTime && len(t.text) <= 2 && next.joined('.') && len(next.text) == 2:
		a.hour, a.minute, a.hasTime = t.value, next.value, true
	case complete, len(t.text) == 3, len(t.text) > 4:
		return 0
	default:
		a.numbers[a.count] = t
		a.count++
		return 1
	}
	return 2
}

func (a *absolute) takeWord(t token, rest cursor) int {
	word := t.text
	if month, ok := monthNames[word]; ok && a.month == 0 {
		// "mar" is Tuesday too, in "mar 3 feb".
		if _, another := monthNames[rest.peek(1).text]; !another {
			a.month, a.monthAt = month, a.count
			return 1
		}
	}
	dayFirst, ok := dateFillers[word]
	if !ok || word == "mon" && rest.peek(0).text == "ago" { // months ago, not a Monday in agosto
		return 0
	}
	a.dayFirst = a.dayFirst || dayFirst
	a.exact = a.exact || word == "t"
	return 1
}

// assign gives the loose numbers their meaning.
func (a *absolute) assign(l *Locale) error {
	first, second := a.numbers[0], a.numbers[1]
	isYear := func(t token) bool { return len(t.text) == 4 || t.mark == '\'' }
	switch {
	case a.day != 0 || a.hasYear:
		if a.day == 0 || a.month == 0 || a.count > 0 {
			return errUnknownForm
		}
	case a.month == 0:
		return a.assignNumeric(l)
	case a.count == 0:
		return errUnknownForm
	case a.count == 1 && isYear(first):
		return errNoDay
	case a.count == 1:
		a.day = first.value
	case isYear(first) && !isYear(second):
		a.year, a.day, a.hasYear = yearOf(first), second.value, true
	case isYear(first), len(second.text) == 1, a.monthAt == 2, a.monthAt == 0 && second.mark == '-' && first.mark != '-':
		return unreadable("not one date; for a range, pick one end with `capture:`")
	default:
		a.day, a.year, a.hasYear = first.value, yearOf(second), true
	}
	return nil
}

var errNoDay = unreadable("the date has no day; if the first of the month will do, state a `format:` such as %B %Y")

func yearOf(t token) int {
	if len(t.text) <= 2 {
		return fullYear(t.value)
	}
	return t.value
}

func (a *absolute) assignNumeric(l *Locale) error {
	first, second, third := a.numbers[0], a.numbers[1], a.numbers[2]
	if a.count < 2 || strings.IndexByte("-/.", second.mark) < 0 || a.count == 3 && third.mark != second.mark || len(second.text) > 2 {
		return errUnknownForm
	}
	yearFirst := len(first.text) == 4 || a.count == 3 && l.order == YearFirst && len(third.text) < 4
	switch {
	case yearFirst && a.count == 2:
		return errNoDay
	case yearFirst:
		a.year, a.month, a.day, a.hasYear = yearOf(first), second.value, third.value, true
		return nil
	case a.count == 3 && len(third.text) == 1:
		return errUnknownForm // a version
	case a.count == 2 && !a.hasTime && (second.mark != '/' && (second.mark != '.' || l.decimal != ',') || len(first.text)+len(second.text) < 4):
		return errUnknownForm // 4.5, 4/5 and 10-12 are more often not dates
	}
	a.year, a.hasYear = yearOf(third), a.count == 3
	order, err := a.order(l)
	a.day, a.month = first.value, second.value
	if order == MonthFirst {
		a.day, a.month = a.month, a.day
	}
	return err
}

// order decides whether the first of two numbers is the day or the month.
func (a *absolute) order(l *Locale) (DayOrder, error) {
	first, second := a.numbers[0].value, a.numbers[1].value
	order := l.order
	if order == YearFirst {
		if order = ""; a.count == 2 {
			order = MonthFirst
		}
	}
	switch {
	case order == DayFirst && second > 12 && first <= 12, order == MonthFirst && first > 12 && second <= 12:
		// Swapping them here would hide that every date up to the 12th is being misread.
		return "", unreadable(fmt.Sprintf("locale %s has the day and month the other way round; check `locale:`, or state the `format:`", l.tag))
	case order != "":
		return order, nil
	case first > 12 || first == second || a.dayFirst && second <= 12:
		return DayFirst, nil
	case second > 12:
		return MonthFirst, nil
	}
	return "", ErrDayOrder
}

// ErrDayOrder refuses a date such as 03/04/2026 when nothing tells the day from the month. It wraps [ErrAmbiguous].
var ErrDayOrder = ambiguous("the day or the month may come first; set a `locale:` such as en-GB or en-US, or state the `format:`")

// monthNames leaves out the languages in which one name is different months, such as Croatian and Czech.
var monthNames = wordTable(map[int]string{
	1:  "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia января янв січня ocak",
	2:  "february feb februar février févr fév fevrier febrero febbraio fevereiro fev februari lutego февраля фев лютого şubat",
	3:  "march mar märz mär mrz maerz mars marzo março maart mrt marts marca марта мар березня mart",
	4:  "april apr avril avr abril abr aprile kwietnia апреля апр квітня nisan",
	5:  "may mai mayo maggio mag maio mei maj maja мая травня mayıs",
	6:  "june jun juni juin junio giugno giu junho czerwca июня июн червня haziran",
	7:  "july jul juli juillet juil julio luglio lug julho lipca июля июл липня temmuz",
	8:  "august aug août aout agosto ago augustus augusti sierpnia августа авг серпня ağustos",
	9:  "september sep sept septembre septiembre setiembre settembre set setembro września сентября сен сент вересня eylül",
	10: "october oct oktober okt octobre octubre ottobre ott outubro października октября окт жовтня ekim",
	11: "november nov novembre noviembre novembro ноября ноя нояб листопада kasım",
	12: "december dec dezember dez décembre déc decembre diciembre dic dicembre dezembro desember grudnia декабря дек грудня aralık",
})

// dateFillers are the weekdays, labels and small words around a date. Those
// marked true belong to languages that put the day first.
var dateFillers = wordTable(map[bool]string{
	false: "t st nd rd th of the on at date posted published updated last modified added created released reviewed " +
		"monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun a mar " +
		"月 火 水 木 金 土 日 月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日",
	true: "um am den vom stand veröffentlicht aktualisiert montag dienstag mittwoch donnerstag freitag samstag sonntag " +
		"le à er publié lundi mardi mercredi jeudi vendredi samedi dimanche " +
		"de del el las la º publicado actualizado lunes martes miércoles jueves viernes sábado domingo " +
		"il alle ore pubblicato lunedì martedì mercoledì giovedì venerdì sabato domenica " +
		"em às segunda terça quarta quinta sexta feira om op maandag dinsdag woensdag donderdag vrijdag zaterdag zondag " +
		"kl r roku г года року в",
})
