package doctor

import (
	"fmt"
	"strings"
)

// Status is the outcome of a check.
type Status string

// The outcomes.
const (
	StatusOK      Status = "ok"
	StatusAbsent  Status = "absent"  // an optional feature is not there
	StatusSkipped Status = "skipped" // the check could not be made
	StatusWarning Status = "warning" // most calls work, or the library works around it
	StatusProblem Status = "problem"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Cause tells scripts which of a check's warnings or problems this is.
	Cause   string `json:"cause,omitzero"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitzero"`
}

// Report is all that was found.
type Report struct {
	Site string `json:"site"`
	// APIRoot is empty when no API answered.
	APIRoot string `json:"api_root,omitzero"`
	// OK reports that no check found a problem.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var out strings.Builder
	fmt.Fprintln(&out, r.Site)
	for _, check := range r.Checks {
		fmt.Fprintf(&out, "  %-8s %-12s %s\n", check.Status, check.Name, check.Message)
		if check.Remedy != "" {
			fmt.Fprintf(&out, "  %-8s %-12s Remedy: %s\n", "", "", check.Remedy)
		}
	}
	return out.String()
}

func passed(message string) Check { return Check{Status: StatusOK, Message: message} }

func skipped(message string) Check { return Check{Status: StatusSkipped, Message: message} }

func absent(message, remedy string) Check {
	return Check{Status: StatusAbsent, Message: message, Remedy: remedy}
}

func warning(cause, message, remedy string) Check {
	return Check{Status: StatusWarning, Cause: cause, Message: message, Remedy: remedy}
}

func problem(cause, message, remedy string) Check {
	return Check{Status: StatusProblem, Cause: cause, Message: message, Remedy: remedy}
}
