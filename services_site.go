package wordpress

type siteServices struct{}

func (s *siteServices) bind(*WordpressClient) {}
