package gate

import "github.com/gatecrawl/gatecrawl/extract"

// Config is the gate section of a site file. The zero value is the default.
type Config struct {
	Halt          *bool    `yaml:"halt" doc:"false turns every halt off, and the control requests with it. Default true."`
	MaxRejectRate *float64 `yaml:"max_reject_rate" doc:"Halt when more than this share, 0 to 1, of the last window rows is rejected. Default 0.5, not counting rejects that a control has cleared."`
	Window        int      `yaml:"window" doc:"The number of rows that max_reject_rate looks at. Default 200."`
}

const (
	defaultRejectRate = 0.5
	defaultWindow     = 200
	maxWindow         = 1_000_000
)

// Check returns the mistakes in c. Their paths start with "gate".
func (c Config) Check() extract.Problems {
	var problems extract.Problems
	if rate := c.rejectRate(); !(rate >= 0 && rate <= 1) {
		problems = append(problems, extract.Problem{
			Path:    []string{"gate", "max_reject_rate"},
			Message: "max_reject_rate is a share from 0 to 1; for 20% write 0.2",
		})
	}
	if c.Window < 0 || c.Window > maxWindow {
		problems = append(problems, extract.Problem{
			Path:    []string{"gate", "window"},
			Message: "window is a number of rows from 1 to 1000000, such as 200",
		})
	}
	return problems
}

func (c Config) halts() bool { return c.Halt == nil || *c.Halt }

func (c Config) rejectRate() float64 {
	if c.MaxRejectRate == nil {
		return defaultRejectRate
	}
	return *c.MaxRejectRate
}

func (c Config) window() int {
	if c.Window == 0 {
		return defaultWindow
	}
	return c.Window
}

// Run says what sort of run a Gate watches.
type Run struct {
	// Resumed continues the run that the state was saved in.
	Resumed bool

	// Import says that the rows come from files. Only the plain thresholds
	// apply, and the saved state is neither used nor changed.
	Import bool
}
