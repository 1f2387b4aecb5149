import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { prefetch, queries } from './api.ts';
import { App } from './app.tsx';

// This read begins ahead of the first render, so that the server works meanwhile.
prefetch('overview', {});

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>,
  );
}
