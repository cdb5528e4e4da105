package clean

import "time"

// A term is the meaning of a word in a relative date.
type term struct {
	kind  termKind
	value int
}

type termKind uint8

const (
	termFiller    termKind = iota + 1
	termDirection          // -1 or 1
	termCount
	termDay // days from today
	termSeconds
	termDays
	termMonths
)

// A relative collects the parts of a date such as "2 hours ago" or "gestern um 14:30".
type relative struct {
	clock
	direction             int
	months, days, seconds int
	hasSpan               bool
	day                   int
	hasDay                bool
}

func readRelative(tokens cursor, l *Locale, now time.Time) (Time, error) {
	var r relative
	for len(tokens) > 0 {
		used := r.take(tokens)
		if used == 0 {
			return Time{}, errUnknownForm
		}
		tokens = tokens[used:]
	}
	if r.hasDay == r.hasSpan || r.hasDay && r.direction != 0 || r.hasTime && r.seconds != 0 || !r.hasTime && r.zone != "" {
		return Time{}, errUnknownForm
	}
	sign := -1
	if r.direction > 0 {
		sign = 1
	}
	t := now
	if r.months != 0 || r.days != 0 || r.day != 0 {
		year, month, day := now.Date()
		month += time.Month(sign * r.months)
		day = min(day, daysIn(year, month)) + sign*r.days + r.day // a month before 31 March is in February
		t = time.Date(year, month, day, now.Hour(), now.Minute(), now.Second(), now.Nanosecond(), now.Location())
	}
	if !r.hasTime {
		return Time{Time: time.Unix(t.Unix()+int64(sign*r.seconds), int64(t.Nanosecond())).In(t.Location()), Relative: true}, nil
	}
	t, err := r.on(t.Year(), t.Month(), t.Day(), l, now.Location())
	return Time{Time: t, Relative: true}, err
}

// take reads the next part of the date, and returns how many tokens it has; 0 if it is none.
func (r *relative) take(tokens cursor) int {
	if used := r.read(tokens); used > 0 {
		return used
	}
	t := tokens[0]
	word := relativeWords[t.text]
	if t.number {
		signedOrFraction := t.joined('+') || t.joined('-') || t.joined('.') || t.joined(',') || t.joined('/')
		if signedOrFraction || len(t.text) > 3 {
			return 0 // "2001 год" is a year, not a span
		}
		word = term{termCount, t.value}
	}
	switch word.kind {
	case termCount:
		if r.addSpan(word.value, tokens.peek(1).text) {
			return 2
		}
		if t.text != "a" { // as in "ayer a las 10:00"
			return 0
		}
	case termDirection:
		if r.direction == -word.value {
			return 0
		}
		r.direction = word.value
	case termDay:
		if r.hasDay {
			return 0
		}
		r.day, r.hasDay = word.value, true
	case termFiller:
	default:
		return 0
	}
	return 1
}

func (r *relative) addSpan(count int, unitName string) bool {
	unit := relativeWords[unitName]
	if unitName == "an" { // French, or English for one
		unit = term{termMonths, 12}
	}
	switch unit.kind {
	case termSeconds:
		r.seconds += count * unit.value
	case termDays:
		r.days += count * unit.value
	case termMonths:
		r.months += count * unit.value
	default:
		return false
	}
	r.hasSpan = true
	return true
}

var relativeWords = wordTable(map[term]string{
	{termFiller, 0}: "about around approximately and at posted published updated added last etwa ca und um environ et à " +
		"y las la circa e alle ore às cerca de om около и в",
	{termDirection, -1}: "ago vor il_y_a hace fa há atrás geleden temu назад önce",
	{termDirection, 1}:  "in later from_now dans dentro_de tra fra через za sonra",

	{termCount, 1}: "a an one einem einer un une una uno uma een", {termCount, 2}: "two", {termCount, 3}: "three",
	{termCount, 4}: "four", {termCount, 5}: "five", {termCount, 6}: "six", {termCount, 7}: "seven",
	{termCount, 8}: "eight", {termCount, 9}: "nine", {termCount, 10}: "ten",

	{termDay, -2}: "vorgestern avant-hier anteayer anteontem eergisteren позавчера 一昨日 前天",
	{termDay, -1}: "yesterday gestern hier ayer ieri ontem gisteren wczoraj вчера dün 昨日 昨天 어제",
	{termDay, 0}:  "today now just_now a_moment_ago a_few_seconds_ago moments_ago gerade_eben heute aujourd'hui hoy oggi hoje vandaag dzisiaj dziś сегодня bugün 今日 今天 오늘",
	{termDay, 1}:  "tomorrow morgen demain mañana domani amanhã jutro завтра yarın 明日 明天 내일",

	{termSeconds, 1}: "s sec secs second seconds sekunde sekunden seconde secondes seconden segundo segundos secondo secondi " +
		"sekund sekundy секунд секунды секунду saniye",
	{termSeconds, 60}: "m min mins minute minutes minuten minuto minutos minuti minuut minut minuty minutę минут минуты минуту dakika",
	{termSeconds, 3600}: "h hr hrs hour hours stunde stunden std heure heures hora horas ora uur godzin godziny godzinę " +
		"час часа часов saat",
	{termDays, 1}:    "d day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen dzień dni день дня дней gün",
	{termDays, 7}:    "w wk wks week weeks woche wochen semaine semaines semana semanas settimana settimane weken tydzień tygodnie неделю недели недель hafta",
	{termMonths, 1}:  "mo mos mon month months monat monate monaten mois mes meses mese mesi mês maand maanden miesiąc miesiące miesięcy месяц месяца месяцев ay",
	{termMonths, 12}: "yr yrs year years jahr jahre jahren ans année año años anno anni ano anos jaar rok lata lat год года лет yıl",
})
