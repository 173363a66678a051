package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/gen"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/retry"
)

type genFlags struct {
	selection                       gen.Selection
	pkg, output, schema, saveSchema string
}

func genCommand(conn *connection) *cobra.Command {
	var f genFlags
	cmd := &cobra.Command{
		Use:   "gen",
		Short: "Generate Go models, queries, inputs and services from a site's schemas",
		Long: `Gen writes one Go file for what the library cannot know: custom post types and taxonomies,
registered meta, ACF fields, the routes of plugins, and abilities (which need credentials).
With --route or --ability it covers only what they name. The same schema always gives the same file.`,
		Example: `  wpgo gen -o wp/wp.go --package wp --save-schema wp/schema.json
  wpgo gen --route /wp/v2/events --route /acme/v1 --ability acme
  //go:generate go tool wpgo gen --schema schema.json -o wp.go`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.resolve(); err != nil {
				return err
			}
			if f.schema != "" {
				return failed(f.generate(f.readSchema()))
			}
			s, err := conn.open(retry.Standard())
			if err != nil {
				return err
			}
			defer s.Close()
			return failed(f.generate(f.fetchSchema(cmd.Context(), s)))
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the code to this `file` instead of standard output")
	flags.StringVarP(&f.pkg, "package", "p", "", "the package's `name` (default $GOPACKAGE, or wp)")
	flags.StringVar(&f.schema, "schema", "", "read a saved schema from this `file`, or - for standard input, and leave the site alone")
	flags.StringVar(&f.saveSchema, "save-schema", "", "also save the schema to this `file`")
	flags.StringSliceVar(&f.selection.Routes, "route", nil, "cover this `route` or namespace and those below it; may be repeated")
	flags.StringSliceVar(&f.selection.Abilities, "ability", nil, "cover the ability or namespace of this `name`; may be repeated")
	return cmd
}

func (f *genFlags) resolve() (err error) {
	f.pkg = cmp.Or(f.pkg, env("GOPACKAGE"), "wp")
	if !token.IsIdentifier(f.pkg) || f.pkg == "_" {
		return fmt.Errorf("%q cannot be the name of a Go package", f.pkg)
	}
	for i, typed := range f.selection.Routes {
		if f.selection.Routes[i], err = parseRoute(typed); err != nil {
			return err
		}
	}
	for i, typed := range f.selection.Abilities {
		if f.selection.Abilities[i] = strings.Trim(strings.TrimSpace(typed), "/"); f.selection.Abilities[i] == "" {
			return errors.New("--ability needs a name such as core/get-site-info, or a namespace")
		}
	}
	if f.output == "-" {
		f.output = ""
	}
	if f.saveSchema == "-" {
		return errors.New("--save-schema needs the name of a file")
	}
	var paths []string
	for _, t := range []target{f.codeFile(), f.schemaFile()} {
		if t.name == "" {
			continue
		}
		path, err := t.inspect()
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if len(paths) == 2 && paths[0] == paths[1] {
		return errors.New("--output and --save-schema name the same file")
	}
	return nil
}

func (f *genFlags) codeFile() target { return target{"--output", f.output, gen.IsGenerated} }

func (f *genFlags) schemaFile() target { return target{"--save-schema", f.saveSchema, gen.IsSaved} }

func (f *genFlags) readSchema() (*gen.Snapshot, error) {
	var data []byte
	var err error
	if f.schema == "-" {
		data, err = text.Read(os.Stdin)
	} else {
		data, err = text.ReadFile(f.schema)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema: %w", err)
	}
	snapshot, err := gen.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema in %s: %w", f.schema, err)
	}
	return snapshot, nil
}

func (f *genFlags) fetchSchema(ctx context.Context, s *session) (*gen.Snapshot, error) {
	if err := s.verify(ctx); err != nil {
		return nil, err
	}
	return gen.Fetch(ctx, s, f.selection, say)
}

// generate touches no file until all is known to be well.
func (f *genFlags) generate(whole *gen.Snapshot, err error) error {
	if err != nil {
		return err
	}
	snapshot, err := whole.Select(f.selection)
	if err != nil {
		return err
	}
	code, err := gen.Generate(snapshot, f.pkg, say)
	if err != nil {
		return err
	}
	if f.saveSchema != "" {
		saved, err := snapshot.Marshal()
		if err != nil {
			return fmt.Errorf("cannot save the schema: %w", err)
		}
		if err := f.schemaFile().write(saved); err != nil {
			return err
		}
	}
	if f.output != "" {
		return f.codeFile().write(code)
	}
	_, err = os.Stdout.Write(code)
	return err
}
