package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress/companion/plugin"
	"github.com/wordpress/wordpress/internal/atomicfile"
)

func pluginCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "plugin -o FILE",
		Short: "Write the companion plugin as a zip that wp-admin installs",
		Long: `Plugin writes the companion plugin, which makes writes safe to retry and edits exact. It calls no site.
Upload the file under Plugins > Add Plugin > Upload Plugin, and activate it. "wpgo doctor" then reports its state.`,
		Example: "  wpgo plugin -o wpgo-companion.zip",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if output == "" {
				return errors.New("name the file with -o, such as -o wpgo-companion.zip")
			}
			archive, err := plugin.Zip()
			if err == nil {
				err = atomicfile.Write(output, archive, 0o666)
			}
			if err != nil {
				return failed(fmt.Errorf("writing %s: %w", output, err))
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the zip to this `file`")
	return cmd
}
