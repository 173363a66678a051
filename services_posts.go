package wordpress

type postsServices struct{}

func (s *postsServices) bind(*WordpressClient) {}
