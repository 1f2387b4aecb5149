import { loadOnScroll } from './busy-results.ts';
import { addCommentBox } from './comment-box.ts';
import { addPostMenu } from './post-menu.ts';

for (const card of document.querySelectorAll<HTMLElement>('.post')) {
  addPostMenu(card);
  const form = card.querySelector('.comment-box');
  if (form) addCommentBox(card, form);
}

const later = document.querySelector<HTMLTemplateElement>('.later template');
if (later) loadOnScroll(later);
