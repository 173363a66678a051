package wordpress

type batchServices struct{}

func (s *batchServices) bind(*WordpressClient) {}
