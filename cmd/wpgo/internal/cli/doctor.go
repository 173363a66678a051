package cli

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/doctor"
	"github.com/wordpress/wordpress/retry"
)

func doctorCommand(conn *connection) *cobra.Command {
	var asJSON, noXMLRPC bool
	cmd := &cobra.Command{
		Use:   "doctor [URL]",
		Short: "Check a site's API and the credentials, and say how to fix what is wrong",
		Long: `Doctor finds the API and checks redirects, the query string, the credentials, page caches, firewalls,
the web server's limits, stray PHP output, and whether batch, abilities, GraphQL and the companion plugin are there.
It writes nothing to the site. It exits with 1 if it finds a problem; warnings and absent features
leave the code at 0.

URL is $WP_URL by default. It gets the credentials only if WP_URL is unset or on the same origin.`,
		Example: "  wpgo doctor example.com\n  wpgo doctor --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if conn.address != "" {
					return errors.New("give the address as an argument or with --url, not both")
				}
				if conn.address = args[0]; conn.address == "" {
					return errors.New("the address is empty")
				}
			}
			s, err := conn.open(retry.None())
			if err != nil {
				return err
			}
			defer s.Close()
			report := doctor.Examine(cmd.Context(), s.WordpressClient, doctor.Options{User: s.user, Password: s.password, NoXMLRPC: noXMLRPC})
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			for i, check := range report.Checks {
				report.Checks[i].Message = inCommandTerms.Replace(check.Message)
			}
			if asJSON {
				encoder := json.NewEncoder(os.Stdout)
				encoder.SetIndent("", "  ")
				encoder.SetEscapeHTML(false)
				err = encoder.Encode(report)
			} else {
				_, err = os.Stdout.WriteString(report.String())
			}
			if err == nil && !report.OK {
				err = errors.New("doctor found a problem")
			}
			return failed(err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&noXMLRPC, "no-xmlrpc", false, "do not try refused credentials once by XML-RPC, which shows whether the header is stripped")
	return cmd
}
