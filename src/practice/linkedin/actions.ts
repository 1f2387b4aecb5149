/** The new layout posts every action to this path, and names the action in the query. */
export const ACTION_PATH = '/flagship-web/rsc-action/actions/server-request';

export const ACTIONS = {
  remind: 'com.linkedin.sdui.comments.courtesyReminder',
  comment: 'com.linkedin.sdui.comments.createComment',
};
