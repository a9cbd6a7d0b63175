i18n.gettext('tensorscope', preset: 'glib')
