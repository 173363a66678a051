package wordpress

type editorServices struct{}

func (s *editorServices) bind(*WordpressClient) {}
