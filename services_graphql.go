package wordpress

type graphQLServices struct{}

func (s *graphQLServices) bind(*WordpressClient) {}

// graphQLSettings is copied by value. The current ones are at client.config.Load().settings.graphQL.
type graphQLSettings struct{}

func (s *graphQLSettings) validate() error { return nil }

// leaveSite drops what belongs to the old address, unless it was set since the last settle.
func (s *graphQLSettings) leaveSite() {}

// settle marks the settings as those of a built client.
func (s *graphQLSettings) settle() {}
