// Package cli defines wpgo's commands, flags and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

const rootHelp = `wpgo diagnoses a WordPress site's API, generates Go types for it, exports its content, publishes Markdown
and writes the companion plugin.

Environment:
  WP_URL            the site's address
  WP_USER           a user name or email address; leave it unset to be anonymous
  WP_APP_PASSWORD   that user's application password (Users > Profile in WordPress)

An address on the command line gets the credentials only if WP_URL is unset or on the same origin.
Data goes to standard output, and messages to standard error.

Exit codes:
  0     done
  1     failed, or doctor found a problem
  2     wrong arguments or environment
  130   interrupted
  141   the reader of the output closed it`

// failure is an error met while doing the work. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "wpgo",
		Long:              rootHelp,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: refuseEmptyFlags,
		RunE:              needCommand,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	var conn connection
	conn.addFlags(root)
	root.AddCommand(doctorCommand(&conn), genCommand(&conn), exportCommand(&conn), publishCommand(&conn), pluginCommand())

	// Cobra's own commands would answer a mistake with help and success.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = needCommand
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		}
	}
	return root
}

func needCommand(cmd *cobra.Command, _ []string) error {
	cmd.SetOut(os.Stderr)
	return errors.Join(cmd.Help(), errors.New("give a command"))
}

// refuseEmptyFlags keeps an unset shell variable from choosing a default, such as another site.
func refuseEmptyFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"url", "output", "schema", "save-schema", "route", "ability", "checkpoint", "fields", "markdown"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && (flag.Value.String() == "" || flag.Value.String() == "[]") {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// Run carries out a command line and returns the exit code.
func Run(ctx context.Context, args []string) int {
	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		say("interrupted")
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	}
	if _, working := errors.AsType[failure](err); working {
		sayLines(err.Error())
		return exitFailure
	}
	sayLines(typedSecret.ReplaceAllString(err.Error(), "$1$2…"))
	say(fmt.Sprintf("see '%s --help'", cmd.CommandPath()))
	return exitUsage
}

// typedSecret finds a password in the arguments that cobra quotes: "user:password@host" or -ppassword.
var typedSecret = regexp.MustCompile(`(").*:.*@|(' in -.).+`)

// inCommandTerms rewords the library's advice for those who have flags and not methods.
var inCommandTerms = strings.NewReplacer(
	"wordpress: ", "",
	"WithInsecureHTTP", "--insecure-http",
	"give those to WithAuth", "put those in WP_USER and WP_APP_PASSWORD",
	`, or if they are the web server's own, as on a staging site, to WithHeader("Authorization", "Basic ...") beside auth.Cookie`, "",
	"WithAuth: ", "",
	"WithAllowedPrivateHosts", "--allow-host",
	"WithAttemptTimeout", "--timeout",
	" (see WithMaxResponseBytes)", "",
	": escape text with rest.Path", "",
)

func sayLines(message string) {
	for line := range strings.Lines(message) {
		say(line)
	}
}

func say(message string) {
	if line := text.Line(inCommandTerms.Replace(message)); line != "" {
		fmt.Fprintln(os.Stderr, "wpgo:", line)
	}
}
