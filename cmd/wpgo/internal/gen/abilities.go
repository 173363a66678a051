package gen

// abilities declares one service, with a method for each ability.
func (g *generator) abilities(list []Ability) {
	if len(list) == 0 {
		return
	}
	service := g.service("Ability", "Abilities", "runs the site's abilities.", "runner *abilities.Service", "runner: abilities.New(client)")
	methods := scope{}
	for _, ability := range list {
		name := methods.claim(exported(ability.Name))
		at := place{name: name, depth: 1}
		param, input := "", "nil"
		if schema := ability.Input; len(schema.Type)+len(schema.Properties)+len(schema.OneOf)+len(schema.AnyOf) > 0 {
			inputAt := at
			if kindOf(simplified(schema)) != kindObject {
				inputAt = at.child("Input") // only a struct's name gains this by itself
			}
			param, input = "in "+g.valueType(schema, inputAt)+", ", "in"
		}
		output := g.modelType(ability.Output, at.child("Output"))
		result, body := output, "err = s.runner.Run(ctx, %q, %s, &result, opts...)\nreturn result, err"
		if schema := simplified(ability.Output); kindOf(schema) == kindObject && len(schema.Properties) > 0 {
			result = "*" + output
			body = "result = new(" + output + ")\nif err := s.runner.Run(ctx, %q, %s, result, opts...); err != nil {\nreturn nil, err\n}\nreturn result, nil"
		}
		g.declare("%sfunc (s *%s) %s(ctx context.Context, %sopts ...rest.Option) (result %s, err error) {\n"+body+"\n}\n",
			comment(name, "runs", ability.Name+".", ability.Description), service, name, param, result, ability.Name, input)
	}
}
